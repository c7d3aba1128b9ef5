#include "jobs/pinning.hpp"

#include "jobs/install.hpp"
#include "jobs/settling.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "project/project_edit.hpp"
#include "resolve/package_name.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

Pin pin_version(const Words& flags, Context& context) {
  if (flags.contains("without")) {
    throw Error(Fault::input, "pin takes --without only beside --for",
                "add --for PATH, or write `without` in cudaup.yaml");
  }
  const auto active_release = [&] {
    return provide(read_request(Words{}, Rank::user_default, context), {}, Purpose::activate, context)
        .toolkit.selection.release;
  };
  const auto spec = flags.contains("cuda") ? std::string(trim(flags.at("cuda"))) : active_release().text();
  check_word("cuda", spec);
  for (const auto& name : {project_file, project_file_variant}) {
    if (const auto text = read_project_file(context.folder / name);
        text && parse_project_file(*text).contains("cuda")) {
      throw Error(Fault::input, name + " here already names a version, which overrides .cuda-version",
                  "change its `cuda` line instead");
    }
  }
  // A link may lead anywhere, so it is followed only to a file that holds a version.
  const auto file = context.folder / version_file;
  if (std::error_code absent; fs::is_symlink(file, absent)) {
    in_context("cannot write through the link " + os::display(file),
               [&] { check_word("cuda", parse_version_file(read_project_file(file).value_or(""))); });
  }
  os::edit_users_file(file, spec + "\n");
  return {{{"cuda", spec}}, context.folder / version_file};
}

}  // namespace

Pin pin(const Words& flags, Context& context) {
  if (!flags.contains(for_key)) {
    return pin_version(flags, context);
  }
  const auto project = Project::in(context.folder);

  const auto words = settled_words(flags, merge({variable_layer(), project_layer(project, std::nullopt)}), context);
  auto as_written = words;
  as_written["components"] = join(split_packages(words.at("components")), "\n");
  os::edit_users_file(project.words_file, with_words(read_project_file(project.words_file).value_or(""), as_written));
  return {words, project.words_file};
}

}  // namespace cudaup
