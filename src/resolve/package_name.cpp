#include "resolve/package_name.hpp"

#include "catalog/names.hpp"
#include "resolve/spec.hpp"

namespace cudaup {
namespace {

constexpr std::string_view relations = "@=<>!~";

// Cuts `text` at the marker, and gives what followed it.
std::optional<std::string> cut_at(std::string& text, std::string_view marker) {
  const auto at = text.find(marker);
  if (at == std::string::npos) {
    return std::nullopt;
  }
  auto rest = text.substr(at + marker.size());
  text.erase(at);
  return rest;
}

void narrow(VersionRange& range, const Version& version) {
  range = range.within(VersionRange::of(version));
}

// "cu12", "cuda12.4" or "cuda120", but not "12.4" alone.
std::optional<Version> release_in_tag(std::string_view tag) {
  return tag.starts_with("cu") ? read_release(tag) : std::nullopt;
}

class Parser {
 public:
  explicit Parser(std::string_view item) : item_(item), text_(lower(item)) {}

  PackageName parse() {
    if (const auto marker = cut_at(text_, ";")) {
      read_marker(*marker);
    }
    if (auto name = cut_at(text_, "::")) {
      read_channel(std::exchange(text_, std::move(*name)));
    }
    if (const auto at = text_.find_first_of(std::string(relations) + " "); at != std::string::npos) {
      read_pin(text_.substr(text_[at] == '@' ? at + 1 : at));
      text_.erase(at);
    }
    if (const auto extras = cut_at(text_, "[")) {
      name_.extras = split(*extras, ",] ");
    }
    read_machine();
    read_name();
    return std::move(name_);
  }

 private:
  void read_marker(const std::string& marker) {
    for (const auto& clause : split(replace_all(marker, " and ", "&"), "&")) {
      const auto sides = split(clause, "='\" ");
      const auto said =
          PlatformWords::read(sides.size() == 2 && clause.find("==") != std::string::npos ? sides[1] : "");
      if (!said.system.empty()) {
        name_.wanted_on.system = said.system;
      } else if (!said.processor.empty()) {
        name_.wanted_on.processor = said.processor;
      } else {
        throw not_understood(clause, item_);
      }
    }
  }

  // nvidia/label/cuda-12.4.1
  void read_channel(const std::string& channel) {
    for (const auto& part : split(channel, "/")) {
      if (const auto release = release_in_tag(part)) {
        narrow(name_.cuda, *release);
      } else if (part.find_first_of(digits) != std::string::npos) {
        throw not_understood(part, item_);
      }
    }
  }

  // After the version may come Debian's "~12.0.1", which is the release, a revision, a tag such as "+cuda12.4", and
  // conda's build string.
  void read_pin(std::string pin) {
    const auto start = pin.find_first_of(digits);
    const auto end = std::min(pin.find_first_not_of("0123456789.*x", start), pin.size());
    const bool has_tail =
        start != std::string::npos && end < pin.size() && contains(std::string_view("-+~=p"), pin[end]);
    if (has_tail) {
      read_tail(pin.substr(end));
      pin.erase(pin[end - 1] == '.' ? end - 1 : end);
    }
    name_.pin = VersionRange::parse(pin);
  }

  void read_tail(const std::string& tail) {
    if (tail.starts_with('p') && !tail.starts_with("post")) {
      throw not_understood(tail, item_);
    }
    if (tail.starts_with('~')) {
      const auto release = read_release(tail.substr(1, tail.find('-') - 1));
      if (!release) {
        throw not_understood(tail, item_);
      }
      narrow(name_.cuda, *release);
    }
    if (tail.starts_with('-') && !starts_with_digit(tail.substr(1))) {
      throw not_understood(tail, item_);
    }
    const auto tag = tail.find("cu");
    if (tag == std::string::npos && !tail.starts_with('+')) {
      return;
    }
    const auto number = tail.find_first_of(digits, tag);
    const auto release = tag == std::string::npos
                             ? std::nullopt
                             : release_in_tag(tail.substr(tag, tail.find_first_not_of("0123456789.", number) - tag));
    if (!release) {
      throw not_understood(tail, item_);
    }
    narrow(name_.cuda, *release);
  }

  void read_machine() {
    std::string_view name = text_;
    if (!take_suffix(name, ".deb")) {
      take_suffix(name, ".rpm");
    }
    for (const auto& ending : name_facts().machine_endings) {
      if (auto rest = name;
          take_suffix(rest, ending) && !rest.empty() && contains(std::string_view("-_.:"), rest.back())) {
        const auto said = PlatformWords::read(ending);
        name_.built_for = {said.system, said.processor};
        name = rest.substr(0, rest.size() - 1);
        break;
      }
    }
    text_ = std::string(name);
    // dnf's libnccl-2.21.5-1+cuda12.4
    if (const auto tag = std::min(text_.find("+cu"), text_.find(".cuda")); tag != std::string::npos) {
      read_tail("+" + text_.substr(tag + 1));
      text_.erase(tag);
    }
  }

  void read_name() {
    for (const auto& token : split(text_, "-_")) {
      const bool is_number = Version::try_parse(token.substr(0, token.find(".el"))).has_value();
      if (const auto release =
              name_.words.empty() && !token.starts_with("cuda") ? std::nullopt : release_in_tag(token)) {
        narrow(name_.cuda, *release);
        name_.words.emplace_back("cuda");
      } else if (is_number) {
        name_.numbers_follow_cuda |= name_.numbers.empty() && !name_.words.empty() && name_.words.back() == "cuda";
        name_.numbers.push_back(token.substr(0, token.find(".el")));
      } else {
        name_.words.push_back(token);
      }
    }
  }

  std::string_view item_;
  std::string text_;
  PackageName name_;
};

bool starts_marker(std::string_view rest) {
  const auto word = trim(rest).substr(0, 13);
  return std::ranges::any_of(Strings{"platform_", "sys_platform", "os_name", "python_", "extra ", "implementatio", "("},
                             [&](const std::string& start) { return word.starts_with(start); });
}

// Cuts at commas, semicolons and spaces, but not within a name's [extras].
Strings pieces_of(std::string_view line) {
  Strings pieces{""};
  bool is_in_extras = false;
  for (const char letter : line) {
    is_in_extras |= letter == '[' && !pieces.back().empty();
    if (is_in_extras || !contains(std::string_view(",; \t[]\"'\\"), letter)) {
      pieces.back() += letter;
    } else if (!pieces.back().empty()) {
      pieces.emplace_back();
    }
    is_in_extras &= letter != ']';
  }
  std::erase_if(pieces,
                [](const std::string& piece) { return piece.empty() || piece == "-" || piece.starts_with("--hash="); });
  return pieces;
}

}  // namespace

PackageName PackageName::parse(std::string_view item) {
  return Parser(item).parse();
}

Strings split_packages(std::string_view text) {
  Strings items;
  for (auto line : split(text, "\r\n")) {
    cut_at(line, "#");
    const auto semicolon = line.find(';');
    const bool has_marker = semicolon != std::string::npos && starts_marker(line.substr(semicolon + 1));
    for (const auto& piece : pieces_of(line.substr(0, has_marker ? semicolon : line.size()))) {
      // A pin may hold spaces and commas: "cudnn >= 9.5, <9.11", or conda's "cuda-version 12.6".
      const bool lacks_version = !items.empty() && contains(relations, items.back().back());
      const bool has_pin =
          !items.empty() && items.back().find_first_of(std::string(relations) + " ") != std::string::npos;
      if (lacks_version || (!items.empty() && !has_pin && contains(relations, piece.front()))) {
        items.back() += piece;
      } else if (has_pin && contains(relations, piece.front())) {
        items.back() += "," + piece;
      } else if (!items.empty() && !has_pin && starts_with_digit(piece)) {
        items.back() += " " + piece;
      } else {
        items.push_back(piece);
      }
    }
    if (has_marker && !items.empty()) {
      items.back() += ";" + std::string(trim(replace_all(line.substr(semicolon + 1), "\\", "")));
    }
  }
  return items;
}

Error not_understood(std::string_view part, std::string_view item) {
  return {Fault::input, quote(part) + " in " + quote(item) + " is not understood",
          "take that part out, or write the component as name@version"};
}

}  // namespace cudaup
