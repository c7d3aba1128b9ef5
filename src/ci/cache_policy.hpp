#pragma once

#include "choose/decide.hpp"

namespace cudaup {

enum class CacheUse : std::uint8_t { never, where_it_pays, always };

// What `where_it_pays` stores at most: a fifth of a repository's cache.
constexpr std::uint64_t largest_cache_entry = 2'000'000'000;

// Whether restoring this from the cache would be faster than installing it, and the entry small enough.
bool caching_pays(const Selection& selection, std::size_t cores);

}  // namespace cudaup
