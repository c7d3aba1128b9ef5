#include "ship/load_report.hpp"

namespace cudaup {

Json LoadReport::to_json() const {
  const auto library_json = [](const Library& one) {
    return Json{{"name", one.name},
                {"component", one.component.empty() ? Json() : Json(one.component)},
                {"needed_by", one.needed_by},
                {"loads", one.loads},
                {"from", one.from}};
  };
  const auto problem_json = [](const Problem& one) {
    return Json{{"kind", one.kind}, {"file", one.file}, {"message", one.message}};
  };
  return {{"loads", loads()},
          {"libraries", map_to(libraries, library_json)},
          {"problems", map_to(problems, problem_json)},
          {"requirements", requirements},
          {"run_paths", run_paths},
          {"dll_directories", dll_directories},
          {"auditwheel_excludes", auditwheel_excludes},
          {"notes", notes}};
}

}  // namespace cudaup
