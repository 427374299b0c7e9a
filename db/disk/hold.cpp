#include "db/disk/hold.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/vfs.h>

#include "db/failures.hpp"

namespace leadline::db {
namespace {

namespace fs = std::filesystem;

/// SQLite locks the 512 bytes from 1 GiB on, and never reads or writes the page that they are in.
constexpr off_t kHoldersByte = 0x4000'0000 + 512;

bool is_network_file_system(const OpenFile& file) {
  constexpr auto kTypes = std::to_array<std::uint32_t>(
      {NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC, AFS_FS_MAGIC, V9FS_MAGIC});
  struct statfs system{};
  return fstatfs(file.descriptor(), &system) == 0 &&
         std::ranges::count(kTypes, static_cast<std::uint32_t>(system.f_type)) > 0;
}

/// Whether the `flock` on this file shows as a lock on its bytes, as it does over NFS and SMB.
bool flock_locks_bytes(const OpenFile& flocked) {
  struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return flocked && fcntl(flocked.descriptor(), F_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

/// Also where the last link leads to no file yet.
fs::path without_links(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  return fs::is_symlink(real) ? without_links(real.parent_path() / fs::read_symlink(real)) : real;
}

fs::path place_of(const fs::path& path) try {
  fs::path real = without_links(path);
  if (fs::exists(real) && !fs::is_regular_file(real)) throw Unusable(path, "is a folder or a device, not a lab file");
  return real;
} catch (const fs::filesystem_error& error) {
  throw Unusable(path, "cannot be opened: " + error.code().message());
}

}  // namespace

Hold::Hold(const fs::path& path) : path_(place_of(path)) {
  lock_name();
  file_ = OpenFile(path_, O_RDWR | O_CREAT);
  if (!file_) {
    if (errno == EACCES || errno == EROFS) throw read_only(path_);
    if (errno == ENOSPC || errno == EDQUOT) throw no_room(path_);
    throw Unusable(path_, "cannot be opened: " + std::generic_category().message(errno));
  }
  id_ = file_id({}, file_.descriptor());
  on_network_ = is_network_file_system(file_) || flock_locks_bytes(name_.file);
  lock_file();
}

void Hold::lock_name() {
  name_.path = path_.string() + "-lock";
  while (!name_.file.is_at(name_.path)) {  // The last holder may remove it between our opening and locking it.
    OpenFile file(name_.path, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (!file) return;  // As on a full disk. The file's own lock still keeps other holders out.
    check_locked(flock(file.descriptor(), LOCK_EX | LOCK_NB));
    name_.file = std::move(file);
  }
}

void Hold::lock_file() {
  // The first release holds a file by `flock` alone. Over a network that locks every byte, so it would lock SQLite out,
  // but then it also meets the lock on one byte.
  if (!on_network_) check_locked(flock(file_.descriptor(), LOCK_EX | LOCK_NB));
  struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = kHoldersByte, .l_len = 1};
  check_locked(fcntl(file_.descriptor(), F_OFD_SETLK, &byte));
}

void Hold::check_locked(int result) const {
  if (result == 0) return;
  if (errno == EAGAIN || errno == EACCES) throw Held(fmt::format("Another process holds {}.", path_.string()));
  throw Unusable(path_, fmt::format("is on a file system that cannot lock files ({}), such as NFS without its lock "
                                    "service; name a lab file on a local disk with --db",
                                    std::generic_category().message(errno)));
}

bool keep_holders_out(const OpenFile& file) {
  return flock(file.descriptor(), LOCK_SH | LOCK_NB) == 0 || errno != EAGAIN;
}

}  // namespace leadline::db
