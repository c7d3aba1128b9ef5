#pragma once

#include "elf/exports.hpp"

namespace cudaup::elf {

// A shared library with these exports and nothing behind them. It is for linking against, and traps if it is called.
std::string make_stub(const Exports& exports);

}  // namespace cudaup::elf
