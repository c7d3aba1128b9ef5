#pragma once

#include "app/context.hpp"
#include "resolve/request.hpp"

namespace cudaup {

// Which of NVIDIA's files carries each component. The manifests have decided what the components are.

// Gives each library that a filter allows it for, and whose source is still open, its wheel, if an index has one.
// What `tree`, which may be null, or a store holds already is not fetched in another form.
void choose_sources(Selection& selection, const Selection* tree, const std::vector<Store>& stores, Context& context);

// Pins what `link-only` takes by ranges, for a lock, by taking it.
void pin_link_parts(Selection& selection, Context& context);

// What installing will fetch.
std::uint64_t download_size(const Selection& selection, const Selection* tree, const std::vector<Store>& stores);

// One line, where a filter would spare most of a large download; else empty.
std::string advice_on_filters(const Selection& selection, std::uint64_t download_size);

}  // namespace cudaup
