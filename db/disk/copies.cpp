#include "db/disk/copies.hpp"

#include <algorithm>
#include <regex>
#include <vector>

#include <fmt/chrono.h>
#include <sqlite3.h>

#include "db/disk/direct.hpp"
#include "db/disk/draft_file.hpp"
#include "db/disk/transfer.hpp"
#include "db/failures.hpp"

namespace leadline::db {

namespace fs = std::filesystem;

void write_copy(SQLite::Database& source, const fs::path& destination, const std::function<void()>& before_naming) {
  try {
    DraftFile draft(destination);
    source.exec(fmt::format("VACUUM INTO '{}'", direct_name(draft.file())));
    before_naming();
    draft.publish();
  } catch (const SQLite::Exception& error) {
    if ((error.getErrorCode() & 0xff) == SQLITE_CORRUPT) throw;
    explain(error, destination);
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("Cannot write {}: {}.", destination.string(), error.code().message()));
  }
  sync_folder_of(destination);
}

BackupFolder::BackupFolder(fs::path lab_file)
    : lab_file_(std::move(lab_file)), folder_(lab_file_.string() + ".backups") {}

fs::path BackupFolder::daily(std::chrono::sys_days day) const {
  return folder_ / fmt::format("daily-{:%F}.db", fmt::gmtime(std::chrono::system_clock::to_time_t(day)));
}

fs::path BackupFolder::name_for(std::string_view occasion) const {
  return unused_name(folder_ / fmt::format("{}-{:%FT%H%M%S}Z.db", occasion, fmt::gmtime(std::time(nullptr))));
}

void BackupFolder::create() const {
  if (mkdir(folder_.c_str(), S_IRWXU) == 0) return sync_folder_of(folder_);
  const std::string problem = std::generic_category().message(errno);
  if (!fs::is_directory(folder_))
    throw std::runtime_error(fmt::format("Cannot make {}: {}.", folder_.string(), problem));
}

void BackupFolder::check_room() const {
  if (fs::space(folder_).available >= 2 * fs::file_size(lab_file_)) return;
  throw DiskFull(fmt::format("A copy in {} would leave its disk nearly full; free some space.", folder_.string()));
}

void BackupFolder::prune(std::string_view occasion, std::size_t kept, const fs::path& latest) const {
  // A copy that its user has renamed or saved here stays.
  const std::string ours = fmt::format(R"({}-\d+-\d\d-\d\d(T\d+Z(_\d+)?)?\.db)", occasion);
  const std::regex copy(ours);
  const std::regex draft(fmt::format(R"(\.{}\{})", ours, DraftFile::kEnding));
  std::vector<fs::path> older;
  for (const fs::path& path : fs::directory_iterator(folder_)) {
    if (std::regex_match(path.filename().string(), draft)) fs::remove(path);
    if (path != latest && std::regex_match(path.filename().string(), copy)) older.push_back(path);
  }
  std::ranges::sort(older, std::greater());
  for (std::size_t index = kept - 1; index < older.size(); ++index) fs::remove(older[index]);
}

}  // namespace leadline::db
