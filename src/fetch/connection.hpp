#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "base/cancel.hpp"
#include "base/reporter.hpp"
#include "base/url.hpp"

namespace cudaup {

// Takes a file's bytes in order, from wherever the last attempt stopped.
class Receiver {
 public:
  virtual ~Receiver() = default;
  // Called before each attempt. The first byte wanted, and the one after the last, or zero for all the rest.
  virtual std::pair<std::uint64_t, std::uint64_t> wanted() = 0;
  // The whole file's size, where the server tells it, and whether it serves ranges.
  virtual void begin(std::optional<std::uint64_t> /*size*/, bool /*has_ranges*/) {}
  // Called where the server sends the file from its start, although a later part was asked for.
  virtual void on_range_ignored() {}
  // False once it has all that it wants.
  virtual bool take(std::string_view bytes) = 0;
  // Called whenever no more has come for now. Until then it may gather what it takes.
  virtual void flush() {}
  // Whether it is a document that is read whole, which a server may then send compressed.
  [[nodiscard]] virtual bool takes_compressed() const { return false; }
  // The Accept header, where the server has a choice of forms.
  [[nodiscard]] virtual std::string accepted_types() const { return ""; }
  // Whether the server may end here. Without a length, a cut connection looks like the end.
  [[nodiscard]] virtual bool is_satisfied() const { return true; }
};

// How one attempt ended.
struct Attempt {
  enum class Outcome : std::uint8_t { done, missing, denied, transient, hopeless };
  Outcome outcome = Outcome::done;
  std::string reason;
  std::string hint;
  std::chrono::seconds retry_after{0};
  bool got_further = false;     // by enough that trying again is resuming, and not failing
  bool is_crowded_out = false;  // refused while the server had other requests of ours
};

// HTTP and HTTPS for one thread, kept alive between requests.
class Connection {
 public:
  // A server that stays silent for `timeout` is given up on.
  Connection(std::chrono::seconds timeout, Reporter& reporter);
  ~Connection();

  Attempt get(Url url, Receiver& receiver, const Cancel& cancel);
  // Where the last `get` was sent on to, if it was.
  [[nodiscard]] const std::optional<Url>& redirected_to() const { return redirected_to_; }

 private:
  class Handles;

  // One request, to one address. A redirect leaves its target in `location`.
  Attempt request(const Url& url, Receiver& receiver, const Cancel& cancel, std::string& location);
  std::chrono::seconds timeout_;
  Reporter& reporter_;
  std::unique_ptr<Handles> handles_;
  bool ranges_work_ = true;
  std::optional<Url> redirected_to_;
};

}  // namespace cudaup
