#include "fetch/servers.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "unit/support.hpp"

namespace cudaup::test {
namespace {

// A loopback port that is ours, and refuses every connection.
class ClosedPort {
 public:
  ClosedPort() {
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address_;
    REQUIRE(bind(socket_, reinterpret_cast<sockaddr*>(&address_), size) == 0);
    REQUIRE(getsockname(socket_, reinterpret_cast<sockaddr*>(&address_), &size) == 0);
  }
  ClosedPort(const ClosedPort&) = delete;
  ClosedPort& operator=(const ClosedPort&) = delete;
  ~ClosedPort() { close(socket_); }

  [[nodiscard]] Origin origin() const {
    return Origin::parse("http://127.0.0.1:" + std::to_string(ntohs(address_.sin_port)));
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address_{};
};

}  // namespace

TEST_CASE("only NVIDIA's own index is given up on, and only without a lock") {
  using enum Servers::Patience;
  using enum WheelIndex::Kind;
  const auto [kind, patience, code] = GENERATE(table<WheelIndex::Kind, Servers::Patience, int>(
      {{nvidias, quick, 0}, {nvidias, for_indexes, 4}, {nvidias, for_all, 4}, {named, quick, 4}, {mirror, quick, 4}}));
  const ClosedPort port;
  Silence silence;
  Mirrors settings{.origins = {port.origin()}};
  settings.retries = 0;
  Servers servers(settings, {{port.origin(), kind}}, std::nullopt, silence);
  servers.set_patience(patience);
  CHECK(exit_code_of([&] { servers.wheels_of("nvidia-cublas-cu12", Servers::Pages::fresh, Cancel::root()); }) == code);
  CHECK(servers.went_without_an_index() == (code == 0));
}

}  // namespace cudaup::test
