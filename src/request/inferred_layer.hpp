#pragma once

#include "request/infer/inference.hpp"
#include "request/layer.hpp"

namespace cudaup {

// What --for found, as a layer between the flags and the layers below them.
Layer inferred_layer(const Inference& inference, const Layer& flags, const Layer& below);

// Narrows `cuda` in the merged layers to what the claims accept and prefer. A version from the flags that they refuse
// is an error. One from below gives way to them, and a locked release that they accept stands.
void narrow_release(Layer& merged, const std::optional<Version>& locked_release);

// Refuses a release that a claim rules out.
void require_accepted(const Request& request, const Version& release);

}  // namespace cudaup
