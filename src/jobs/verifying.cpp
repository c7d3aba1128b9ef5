#include "jobs/verifying.hpp"

#include "host/fetched_compilers.hpp"
#include "jobs/upkeep.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

Verified verify_one(const Path& root, const std::function<void(std::vector<Damage>&)>& check) {
  Verified result{root.filename().string(), root};
  try {
    check(result.damage);
  } catch (const Error& error) {
    if (error.fault == Fault::interrupted) {
      throw;
    }
    result.failure = error;
  }
  return result;
}

std::vector<Damage> verify_toolkit(const Toolkit& toolkit, bool is_standalone, Repair repair, Context& context) {
  return repair == Repair::yes ? context.installer().repair(toolkit, is_standalone) : find_damage(toolkit);
}

// A conda environment cannot be mended file by file.
void fetch_again(const Home& home, const std::string& name, Context& context) {
  const auto lock = home.lock(os::File::Lock::shared, context.reporter);
  const auto conda = context.conda();
  remove_compiler(home, name, false, context.reporter);
  install_compiler(home, Compiler::parse(name), conda, context.reporter);
}

}  // namespace

std::vector<Verified> verify_home(const std::optional<std::string>& spec, Repair repair, Context& context) {
  const auto& home = require_home(context.home);
  auto names = toolkit_names(home, spec ? parse_spec(*spec) : Spec());
  std::erase_if(names,
                [&](const std::string& name) { return !os::status(Toolkit::receipt_file(home.toolkits() / name)); });
  if (names.empty() && spec) {
    throw Error(Fault::unsatisfiable, "cudaup installed no toolkit that matches " + quote(*spec),
                "`cudaup list` shows them");
  }
  std::ranges::sort(names);
  auto results = map_to(names, [&](const std::string& name) {
    const auto root = home.toolkits() / name;
    return verify_one(
        root, [&](std::vector<Damage>& damage) { damage = verify_toolkit(toolkit_at(root), false, repair, context); });
  });
  for (const auto& name : spec ? Strings{} : compiler_names(home)) {
    results.push_back(verify_one(home.host_compilers() / name, [&](std::vector<Damage>& damage) {
      damage = find_compiler_damage(home, name);
      if (repair == Repair::yes && !damage.empty()) {
        fetch_again(home, name, context);
      }
    }));
  }
  return results;
}

Verified verify_prefix(const Path& prefix, Repair repair, Context& context) {
  const auto toolkit = toolkit_at(prefix);
  return {toolkit.name, prefix, verify_toolkit(toolkit, true, repair, context)};
}

}  // namespace cudaup
