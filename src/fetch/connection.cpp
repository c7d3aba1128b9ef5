#include "fetch/connection.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <mutex>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "fetch/connection_limit.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"

namespace cudaup {
namespace {

using Clock = std::chrono::steady_clock;
using enum Attempt::Outcome;

std::string header(CURL* easy, const char* name) {
  curl_header* found = nullptr;
  return curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

template <class Value>
Value info(CURL* easy, CURLINFO what) {
  Value value{};
  curl_easy_getinfo(easy, what, &value);
  return value;
}

// Feeds one response's body to the receiver, whichever part of the file the server chose to send.
struct Body {
  static std::size_t write(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& body = *static_cast<Body*>(self);
    try {
      return body.take({data, size}) ? size : 0;
    } catch (...) {
      body.failure = std::current_exception();
      return 0;
    }
  }

  void flush() {
    try {
      receiver.flush();
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  }

  bool take(std::string_view bytes) {
    const auto status = info<long>(easy, CURLINFO_RESPONSE_CODE);
    arrived += bytes.size();
    if (status != 200 && status != 206) {
      return arrived < mebibyte;
    }
    if (!begun && !begin(status == 206)) {
      return false;
    }
    const auto skipped = std::min<std::uint64_t>(to_skip, bytes.size());
    to_skip -= skipped;
    bytes.remove_prefix(skipped);
    received += bytes.size();
    has_enough = !bytes.empty() && !receiver.take(bytes);
    // A range that was read to its very end leaves the connection fit for the next.
    return !has_enough ||
           static_cast<curl_off_t>(arrived) == info<curl_off_t>(easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
  }

  bool begin(bool partial) {
    begun = true;
    std::optional<std::uint64_t> start = 0;
    std::optional<std::uint64_t> size;
    if (partial) {
      const auto fields = split(header(easy, "Content-Range"), " -/");
      start = fields.size() == 4 ? parse_number(fields[1]) : std::nullopt;
      size = fields.size() == 4 ? parse_number(fields[3]) : std::nullopt;
    } else if (const auto length = info<curl_off_t>(easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T); length >= 0) {
      size = static_cast<std::uint64_t>(length);
    }
    wrong_range = !start || *start > first;
    if (!wrong_range) {
      to_skip = first - *start;
      if (to_skip > 0) {
        receiver.on_range_ignored();
      }
      receiver.begin(size, to_skip == 0 && (partial || header(easy, "Accept-Ranges") == "bytes"));
    }
    return !wrong_range;
  }

  CURL* easy;
  Receiver& receiver;
  std::uint64_t first;
  std::uint64_t to_skip = 0;
  std::uint64_t arrived = 0;
  std::uint64_t received = 0;
  bool begun = false;
  bool has_enough = false;
  bool wrong_range = false;
  std::exception_ptr failure;
};

Attempt judge_status(long status, CURL* easy) {
  const auto reason = fmt::format("HTTP {}", status);
  if (status == 404 || status == 410) {
    return {missing, reason};
  }
  if (status == 408 || status == 429 || (status >= 500 && status != 501)) {
    return {transient, reason, "", std::chrono::seconds(info<curl_off_t>(easy, CURLINFO_RETRY_AFTER))};
  }
  const bool wants_login = status == 401 || status == 403 || status == 407;
  return {status == 401 || status == 407 ? hopeless : denied, reason,
          wants_login ? "give credentials in the address of the mirror or proxy, or in ~/.netrc" : ""};
}

Attempt judge_failure(CURLcode code, const std::string& detail, CURL* easy) {
  // For an HTTPS address, a proxy's refusal is its reply to CONNECT.
  if (const auto status = info<long>(easy, CURLINFO_HTTP_CONNECTCODE); status >= 400) {
    auto attempt = judge_status(status, easy);
    attempt.outcome = attempt.outcome == transient ? transient : hopeless;
    attempt.reason = "the proxy answers " + attempt.reason;
    return attempt;
  }
  // libcurl would quote the proxy's address, password and all, or take a part of the password for its host.
  if (code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_UNSUPPORTED_PROTOCOL) {
    return {code == CURLE_COULDNT_RESOLVE_PROXY ? transient : hopeless,
            "the proxy's address is mistyped, or its host is unknown",
            "check https_proxy, http_proxy and all_proxy, and percent-encode any password"};
  }
  const auto reason = without_credentials(detail.empty() ? curl_easy_strerror(code) : detail);
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
    return {hopeless, reason, "for a private or inspecting authority, name its certificate file in SSL_CERT_FILE"};
  }
  return {transient, reason};
}

// Below this in one timeout, a connection counts as stalled: a drip could otherwise hold a job for weeks.
std::uint64_t least_progress(std::chrono::seconds timeout) {
  return std::max<std::uint64_t>(timeout.count(), 4) * kibibyte;
}

// Name lookups and TLS sessions, which further connections to a server then need not repeat. Never freed, as a lookup
// that Ctrl-C left behind may still use it.
CURLSH* shared_caches() {
  static CURLSH* const share = [] {
    static std::array<std::mutex, CURL_LOCK_DATA_LAST> mutexes;
    const curl_lock_function lock = [](CURL*, curl_lock_data data, curl_lock_access, void*) {
      mutexes.at(data).lock();
    };
    const curl_unlock_function unlock = [](CURL*, curl_lock_data data, void*) { mutexes.at(data).unlock(); };
    CURLSH* made = curl_share_init();
    curl_share_setopt(made, CURLSHOPT_LOCKFUNC, lock);
    curl_share_setopt(made, CURLSHOPT_UNLOCKFUNC, unlock);
    curl_share_setopt(made, CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
    curl_share_setopt(made, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    return made;
  }();
  return share;
}

}  // namespace

class Connection::Handles {
 public:
  Handles()
      : multi_((initialise(), curl_multi_init()), curl_multi_cleanup), easy_(curl_easy_init(), curl_easy_cleanup) {
    if (!multi_ || !easy_) {
      throw std::bad_alloc();
    }
    set(CURLOPT_USERAGENT, "cudaup/" CUDAUP_VERSION);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_SHARE, shared_caches());
    set(CURLOPT_QUICK_EXIT, 1L);  // Ctrl-C must not wait for a name lookup.
    set(CURLOPT_BUFFERSIZE, static_cast<long>(512 * kibibyte));
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEFUNCTION, Body::write);
    set(CURLOPT_NETRC, static_cast<long>(CURL_NETRC_OPTIONAL));
    if (const auto netrc = os::variable("NETRC")) {
      set(CURLOPT_NETRC_FILE, netrc->c_str());
    }
    set_trust();
  }

  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  void accept(const std::string& types) {
    headers_.reset(types.empty() ? nullptr : curl_slist_append(nullptr, ("Accept: " + types).c_str()));
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  // Runs the request. Polling by hand lets a stall or a cancellation end it at once.
  CURLcode perform(Body& body, std::chrono::seconds timeout, const Cancel& cancel) {
    detail_.front() = '\0';
    curl_multi_add_handle(multi_.get(), easy_.get());
    auto code = CURLE_OPERATION_TIMEDOUT;
    auto deadline = Clock::now() + timeout;
    std::uint64_t arrived_by_then = 0;
    while (!cancel.requested() && !body.failure) {
      int running = 0;
      curl_multi_perform(multi_.get(), &running);
      body.flush();
      if (const auto* message = curl_multi_info_read(multi_.get(), &running)) {
        code = message->data.result;
        break;
      }
      if (body.arrived >= arrived_by_then + least_progress(timeout)) {
        arrived_by_then = body.arrived;
        deadline = Clock::now() + timeout;
      } else if (Clock::now() > deadline) {
        break;
      }
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(Cancel::patience.count()), nullptr);
    }
    curl_multi_remove_handle(multi_.get(), easy_.get());
    cancel.check();
    return code;
  }

  CURL* easy() { return easy_.get(); }
  [[nodiscard]] std::string detail() const { return detail_.data(); }
  [[nodiscard]] const std::string& trust() const { return trust_; }

 private:
  static void initialise() { [[maybe_unused]] static const CURLcode once = curl_global_init(CURL_GLOBAL_DEFAULT); }

  void set_trust() {
    static const auto roots = [] {
      const auto file = os::variable("SSL_CERT_FILE");
      const auto folder = os::variable("SSL_CERT_DIR");
      return file || folder ? os::TrustRoots{.file = file.value_or(""), .folder = folder.value_or("")}
                            : os::system_trust_roots();
    }();
    // For Windows. A private authority, or a proxy that inspects TLS, rarely serves revocation lists.
    set(CURLOPT_SSL_OPTIONS, static_cast<long>(CURLSSLOPT_REVOKE_BEST_EFFORT));
    set(CURLOPT_PROXY_SSL_OPTIONS, static_cast<long>(CURLSSLOPT_REVOKE_BEST_EFFORT));
    if (roots.native) {
      trust_ = "the system's roots";
      return;
    }
    const auto or_null = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    trust_ = roots.file.empty() ? roots.folder : roots.file;
    set(CURLOPT_CAINFO, or_null(roots.file));
    set(CURLOPT_CAPATH, or_null(roots.folder));
    set(CURLOPT_PROXY_CAINFO, or_null(roots.file));
    set(CURLOPT_PROXY_CAPATH, or_null(roots.folder));
    if (trust_.empty()) {
      trust_ = "the built-in roots";
      std::string text(embedded("roots.pem"));
      curl_blob blob{text.data(), text.size(), CURL_BLOB_COPY};
      set(CURLOPT_CAINFO_BLOB, &blob);
      set(CURLOPT_PROXY_CAINFO_BLOB, &blob);
    }
  }

  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::string trust_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_;
};

Connection::Connection(std::chrono::seconds timeout, Reporter& reporter) : timeout_(timeout), reporter_(reporter) {}

Connection::~Connection() = default;

Attempt Connection::get(Url url, Receiver& receiver, const Cancel& cancel) {
  if (!handles_) {
    handles_ = std::make_unique<Handles>();
  }
  redirected_to_.reset();
  constexpr int most_redirects = 10;
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    std::string location;
    auto attempt = request(url, receiver, cancel, location);
    if (location.empty()) {
      return attempt;
    }
    try {
      redirected_to_ = url = url.redirected_to(location);
    } catch (const Error& error) {
      return {hopeless, error.message};
    }
  }
  return {hopeless, "it redirects more than 10 times"};
}

Attempt Connection::request(const Url& url, Receiver& receiver, const Cancel& cancel, std::string& location) {
  const ConnectionLimit::Turn turn(ConnectionLimit::of(url.server()), cancel);
  const auto [first, end] = receiver.wanted();
  const bool is_ranged = ranges_work_ && (first > 0 || end > 0);
  const auto range = fmt::format("{}-{}", first, end > 0 ? std::to_string(end - 1) : "");
  reporter_.debug("GET " + url.text() + (is_ranged ? ", bytes " + range : "") +
                  (url.is_secure() ? ", trusting " + handles_->trust() : ""));
  auto* easy = handles_->easy();
  Body body{easy, receiver, first};
  handles_->set(CURLOPT_RANGE, is_ranged ? range.c_str() : nullptr);
  handles_->set(CURLOPT_ACCEPT_ENCODING, receiver.takes_compressed() ? "" : nullptr);
  handles_->accept(receiver.accepted_types());
  handles_->set(CURLOPT_URL, url.with_secrets().c_str());
  handles_->set(CURLOPT_WRITEDATA, &body);
  const auto code = handles_->perform(body, timeout_, cancel);
  if (body.failure) {
    std::rethrow_exception(body.failure);
  }
  if (const auto* target = info<const char*>(easy, CURLINFO_REDIRECT_URL)) {
    location = target;
    return {};
  }
  const auto status = info<long>(easy, CURLINFO_RESPONSE_CODE);
  const bool has_stalled = code == CURLE_OPERATION_TIMEDOUT;
  Attempt attempt;
  if (body.wrong_range || status == 416) {
    ranges_work_ = false;
    attempt = {transient, "the server did not send the range that was asked for"};
  } else if (status >= 300) {
    attempt = judge_status(status, easy);
  } else if (has_stalled) {
    attempt = {transient,
               fmt::format("{} came for {} s", body.arrived == 0 ? "nothing" : "next to nothing", timeout_.count())};
  } else if (code != CURLE_OK && !body.has_enough) {
    attempt = judge_failure(code, handles_->detail(), easy);
  } else if (!body.has_enough && !receiver.is_satisfied()) {
    attempt = {transient, "the reply ended early"};
  }
  attempt.got_further = body.received >= (has_stalled ? least_progress(timeout_) : kibibyte);
  const bool is_turned_away =
      status == 429 || status == 503 || (status == 0 && attempt.outcome == transient && !has_stalled);
  attempt.is_crowded_out = is_turned_away && turn.lower_limit_if_concurrent();
  return attempt;
}

}  // namespace cudaup
