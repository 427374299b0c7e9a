#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "db/entry.hpp"

namespace leadline::db {

/// Another process holds the lab file.
struct Held : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A write found no room. Nothing of it was stored.
struct DiskFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NameTaken : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct StudyRow {
  std::int64_t id = 0;
  std::string name;
  std::string kind;
  std::string spec;  ///< JSON.
  std::string camera_type;
  Time created_at;

  // A summary of the log, kept in step with it so that a list of studies needs none of their logs.
  State state = State::kActive;
  std::int64_t samples = 0;
  std::string verdict;
  std::string camera;
  Time updated_at;
};

/// The items of one import. Each list but `ids` may be empty.
struct Items {
  std::vector<std::string> ids;
  std::vector<std::string> objects;
  std::vector<std::string> images;
  std::vector<std::string> labels;  ///< Of held-out items only. A pool's known labels are samples.
  std::vector<float> features;      ///< Row-major.
  std::vector<float> grasps;        ///< Four to a row: x, y, angle and width.
};

/// Bulk that is committed with an entry.
struct Attachments {
  const Items* items = nullptr;  ///< Belongs to the first entry.
  std::string_view frame;        ///< A PNG, of the last entry's sample.
};

struct TokenRow {
  std::string name;
  std::string role;
  std::string digest;
  Time created_at;
};

class Connection;

/// The SQLite database of a lab. Every write is on disk when it returns, or else throws and has changed nothing.
/// Safe to share between threads.
class LabFile {
 public:
  /// Holds the file until destroyed, creating or migrating it. An empty path gives a lab in memory.
  /// Throws Held, or std::invalid_argument for a foreign, newer, damaged or read-only file, which it leaves untouched.
  explicit LabFile(const std::filesystem::path& path);
  ~LabFile();

  /// Returns the new id, or throws NameTaken. `entries` start its log.
  std::int64_t add_study(const StudyRow& study, std::span<const Entry> entries = {}, const Attachments& bulk = {});
  std::optional<StudyRow> study(const std::string& name);
  /// Oldest first.
  std::vector<StudyRow> studies();
  std::vector<StudyRow> studies_of_camera_type(const std::string& type);

  /// `position` is the number of entries that the study has so far.
  void append(std::int64_t study, std::size_t position, std::span<const Entry> entries, const Attachments& bulk = {});
  /// The first `count` entries, in order. `take` must not use the lab file.
  void read_log(std::int64_t study, const std::function<void(Entry)>& take,
                std::int64_t count = std::numeric_limits<std::int64_t>::max());
  /// Those attached to the entry at `position`.
  Items items(std::int64_t study, std::size_t position);
  std::optional<std::string> frame(std::int64_t study, std::int64_t sample);

  void add_token(const TokenRow& token);
  void revoke_token(const std::string& name, Time at);
  /// Those not revoked.
  std::vector<TokenRow> tokens();

  /// A consistent copy, made while writes go on. Refuses to replace a file.
  void back_up(const std::filesystem::path& destination);

 private:
  std::unique_ptr<Connection> connection_;
};

}  // namespace leadline::db
