#pragma once

#include <string>
#include <string_view>

namespace cudaup {

// Decodes the end of a deflate stream of which only the last bytes are known, from the first block that starts in them.
// Whatever was copied from before that block comes out as zeros, so the result needs a check of its own.
// Empty where no block starts there, or where the end is larger than `limit`.
std::string inflate_tail(std::string_view packed_end, std::size_t limit);

}  // namespace cudaup
