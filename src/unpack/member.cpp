#include "unpack/member.hpp"

#include "base/safe_path.hpp"
#include "base/text.hpp"

namespace cudaup {

Member Member::describe(const std::string& name, std::uint32_t mode, std::uint64_t size) {
  const auto kind = mode & mode_type_bits;
  Member member{.type = kind == mode_of_folder ? Type::folder : Type::file,
                .path = name,
                .size = size,
                .executable = (mode & 0111U) != 0};
  if (kind == mode_of_link) {
    member.type = Type::link;
  } else if (kind != mode_of_folder && (kind != mode_of_file || name.empty())) {
    member.defect = refused_content(quote(name) + " is a device, pipe or socket, or has no name");
  }
  if (member.type != Type::folder && (mode & 06000U) != 0) {
    member.defect = refused_content(quote(name) + " is setuid or setgid");
  }
  try {
    member.path = safe_path(name);
  } catch (const Error& error) {
    member.defect = error;
  }
  return member;
}

std::string MemberData::read_up_to(std::size_t limit) {
  std::string bytes(limit, '\0');
  bytes.resize(read(bytes));
  return bytes;
}

Error unsound_archive(const std::string& cause) {
  return refused_content("it is not a sound archive").because(cause);
}

}  // namespace cudaup
