#include "db/disk/format.hpp"

#include <array>
#include <bit>

#include <fmt/core.h>

#include "db/failures.hpp"
#include "db/schema.hpp"

namespace leadline::db {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFileHeaderBytes = 100;
constexpr std::size_t kJournalHeaderBytes = 32;
constexpr std::size_t kFrameHeaderBytes = 24;
constexpr std::uint32_t kMaxPageSize = 65'536;
constexpr std::uint32_t kJournalMagic = 0x377f0682;  // Plus one where its checksums read words as big-endian.
constexpr std::size_t kMarkBytes = Mark::kLabel.size() + 2 * Mark::kNone.size();

std::uint32_t number_at(std::string_view bytes, std::size_t offset, std::size_t width = 4) {
  std::uint32_t value = 0;
  for (const unsigned char byte : bytes.substr(offset, width)) value = value << 8 | byte;
  return value;
}

/// The only row of a table stands at the end of its page, with its texts end to end.
std::optional<Mark> mark_ending(std::string_view bytes, std::int64_t page) {
  if (bytes.size() < kMarkBytes) return std::nullopt;
  bytes = bytes.substr(bytes.size() - kMarkBytes);
  if (!bytes.starts_with(Mark::kLabel)) return std::nullopt;
  bytes.remove_prefix(Mark::kLabel.size());
  return Mark{page, std::string(bytes.substr(0, Mark::kNone.size())), std::string(bytes.substr(Mark::kNone.size()))};
}

/// Runs over the journal's header and all its frames.
class JournalChecksum {
 public:
  explicit JournalChecksum(bool big_endian) : big_endian_(big_endian) {}

  void add(std::string_view bytes) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += 8) {
      sums_[0] += word_at(bytes, offset) + sums_[1];
      sums_[1] += word_at(bytes, offset + 4) + sums_[0];
    }
  }
  bool is_at(std::string_view bytes, std::size_t offset) const {
    return sums_[0] == number_at(bytes, offset) && sums_[1] == number_at(bytes, offset + 4);
  }

 private:
  std::uint32_t word_at(std::string_view bytes, std::size_t offset) const {
    const std::uint32_t word = number_at(bytes, offset);
    return big_endian_ ? word : __builtin_bswap32(word);
  }

  bool big_endian_;
  std::array<std::uint32_t, 2> sums_{};
};

}  // namespace

fs::path journal_of(const fs::path& lab_file) { return lab_file.string() + "-wal"; }
fs::path journal_index_of(const fs::path& lab_file) { return lab_file.string() + "-shm"; }

Header read_header(const OpenFile& file) {
  std::string bytes = file.read(0, kFileHeaderBytes);
  bytes.resize(kFileHeaderBytes);
  const std::uint32_t page_size = number_at(bytes, 16, 2);
  return {.page_size = page_size == 1 ? kMaxPageSize : page_size,
          .pages = number_at(bytes, 28),
          .uses_journal = number_at(bytes, 19, 1) == 2,
          .version = number_at(bytes, 60),
          .application = number_at(bytes, 68)};
}

void check_version(const fs::path& path, std::uint32_t version) {
  if (version <= migrations().size()) return;
  throw Unusable(
      path, fmt::format("was written by a newer Leadline (format {}, and this one reads up to {}); upgrade Leadline",
                        version, migrations().size()));
}

void check_is_lab_file(const OpenFile& file, const fs::path& path) {
  const Header header = read_header(file);
  if (header.application != kApplicationId) throw Unusable(path, "is not a Leadline lab file; name another");
  check_version(path, header.version);
}

void check_length(const OpenFile& file, const fs::path& path) {
  const Header header = read_header(file);
  if (file.size() < header.pages * header.page_size) throw damaged(path);
}

std::string mark_in_file(const OpenFile& file, const Header& header, std::int64_t page) {
  if (header.page_size == 0) return std::string(Mark::kNone);
  const auto mark = mark_ending(file.read(page * header.page_size - std::int64_t{kMarkBytes}, kMarkBytes), page);
  return mark ? mark->latest : std::string(Mark::kNone);
}

JournalContents read_journal(const fs::path& path) {
  const OpenFile journal(path, O_RDONLY);
  if (!journal && errno != ENOENT) throw Unusable(path, "cannot be read: " + std::generic_category().message(errno));
  const std::string header = journal ? journal.read(0, kJournalHeaderBytes) : "";
  if (header.size() < kJournalHeaderBytes || (number_at(header, 0) & ~1U) != kJournalMagic) return {};
  const std::uint32_t page_size = number_at(header, 8);
  JournalChecksum checksum(number_at(header, 0) != kJournalMagic);
  checksum.add(header.substr(0, 24));
  if (!checksum.is_at(header, 24) || !std::has_single_bit(page_size) || page_size > kMaxPageSize) return {};

  JournalContents contents;
  std::size_t committed_marks = 0;
  const std::size_t frame_size = kFrameHeaderBytes + page_size;
  for (std::size_t offset = kJournalHeaderBytes;; offset += frame_size) {
    const std::string bytes = journal.read(offset, frame_size);
    const std::string_view frame = bytes;
    if (frame.size() < frame_size || frame.substr(8, 8) != header.substr(16, 8)) break;  // An earlier journal's salts.
    checksum.add(frame.substr(0, 8));
    checksum.add(frame.substr(kFrameHeaderBytes));
    if (!checksum.is_at(frame, 16)) break;
    if (auto mark = mark_ending(frame, number_at(frame, 0))) contents.marks.push_back(std::move(*mark));
    if (const bool ends_commit = number_at(frame, 4) != 0; ends_commit) {
      contents.has_commits = true;
      committed_marks = contents.marks.size();
    }
  }
  const bool leads_back = committed_marks > 0 && contents.marks.front().previous != Mark::kNone;
  contents.marks.resize(leads_back ? committed_marks : 0);
  return contents;
}

}  // namespace leadline::db
