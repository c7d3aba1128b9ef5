#include "app/pinning.hpp"

#include "app/install.hpp"
#include "os/files.hpp"
#include "project/project_edit.hpp"

namespace cudaup {
namespace {

Pin pin_version(const Words& flags, Context& context) {
  const auto active_release = [&] {
    return provide(read_request({}, Layer::user_default, context), {}, Purpose::activate, context)
        .toolkit.selection.release;
  };
  const auto spec = flags.contains("cuda") ? std::string(trim(flags.at("cuda"))) : active_release().text();
  check_word("cuda", spec);
  for (const auto& name : {project_file, project_file_variant}) {
    if (const auto text = read_project_file(context.folder / name);
        text && parse_project_file(*text).contains("cuda")) {
      throw Error(Fault::input, name + " here already names a version, and goes before .cuda-version",
                  "change its `cuda` line instead");
    }
  }
  os::replace_file(context.folder / version_file, spec + "\n");
  return {{{"cuda", spec}}, context.folder / version_file};
}

// Those that were there stay, unless the same one is now wanted in a certain version.
std::string merged_components(const std::string& earlier, const std::string& inferred) {
  const auto added = parse_components(inferred);
  Strings items;
  Strings names;
  for (const auto& one : earlier.empty() ? std::vector<ComponentRequest>{} : parse_components(earlier)) {
    if (std::ranges::none_of(
            added, [&](const ComponentRequest& other) { return other.name == one.name && !other.pin.is_open(); })) {
      add_once(items, one.typed);
      names.push_back(one.name);
    }
  }
  for (const auto& one : added) {
    if (!contains(names, one.name)) {
      add_once(items, one.typed);
    }
  }
  return join(items, "\n");
}

}  // namespace

Words settled_words(const Words& flags, Context& context) {
  if (!flags.contains(for_key)) {
    return flags;
  }

  auto user = read_request(flags, Layer::project, context, WithLock::no);
  const auto decision = decide(user, {}, Purpose::copy, context);
  const auto& plan = choice_of(decision).plan;
  const auto& selection = plan.selection;
  auto words = user.words;
  std::erase_if(words, [&](const auto& word) {
    return word.first == for_key || user.sources.at(word.first).layer > Layer::inferred;
  });
  Strings items;
  for (const auto& one : user.request.components) {
    if (!one.is_optional || selection.find(one.name) != nullptr) {
      add_once(items, one.typed);
    } else if (const auto* info = component_facts().component(one.name); info == nullptr || info->found_in.empty()) {
      context.reporter.warn(one.typed + " is left out, as it cannot be had for CUDA " + selection.release.text());
    }
  }
  words["components"] = join(items, ",");
  if (std::ranges::any_of(user.request.components, &ComponentRequest::pin_is_a_hint) && plan.is_complete()) {
    words["cuda"] = selection.release.text();
  }
  return words;
}

Pin pin(const Words& flags, Context& context) {
  if (!flags.contains(for_key)) {
    return pin_version(flags, context);
  }
  const auto project = Project::in(context.folder);
  auto words = settled_words(flags, context);
  words["components"] = merged_components(value_of(project.words, "components"), words.at("components"));
  os::replace_file(project.words_file, with_words(read_project_file(project.words_file).value_or(""), words));
  words["components"] = replace_all(words.at("components"), "\n", ",");
  return {words, project.words_file};
}

}  // namespace cudaup
