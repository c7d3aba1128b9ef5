#include "resolve/component.hpp"

#include "catalog/wheels.hpp"

namespace cudaup {

bool Component::is_library() const {
  return (manifest.product != toolkit_product && name != compat_component) || wheel_facts().library(name) != nullptr;
}

bool Component::has_wheel_only_for_stubs() const {
  const auto* row = wheel_facts().library(name);
  return row != nullptr && row->holds == WheelFacts::Holds::more_libraries;
}

Contents Component::files_for(const Contents& wanted) const {
  return wanted.headers && !is_library() ? Contents::everything() : wanted;
}

const Part* Component::part_with(const Contents& wanted) const {
  return find_first(parts, [&](const Part& part) { return part.contents.covers(wanted); });
}

bool Component::has_part(const Part& part) const {
  return std::ranges::any_of(parts, [&](const Part& own) {
    return identity_of(own.source) == identity_of(part.source) && own.contents.covers(part.contents);
  });
}

Component Component::with_only(const Part& part) const {
  Component component = *this;
  component.contents = part.contents;
  component.parts = {part};
  return component;
}

void Component::add_part(const Part& part) {
  if (!has_part(part)) {
    contents = parts.empty() ? part.contents : contents.merged(part.contents);
    parts.push_back(part);
  }
}

}  // namespace cudaup
