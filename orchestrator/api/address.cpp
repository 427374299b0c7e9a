#include "orchestrator/api/address.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/api/json.hpp"

namespace leadline {

namespace fs = std::filesystem;

fs::path default_lab_file() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (!variable("LEADLINE_DB").empty()) return variable("LEADLINE_DB");
  if (variable("XDG_DATA_HOME").is_absolute()) return variable("XDG_DATA_HOME") / "leadline/lab.db";
  if (variable("HOME").empty()) throw std::invalid_argument("$HOME is not set; name a lab file with --db.");
  return variable("HOME") / ".local/share/leadline/lab.db";
}

fs::path beside(const fs::path& lab_file, const std::string& ending) {
  return fs::weakly_canonical(fs::absolute(lab_file)) += ending;
}

// The service keeps its address file locked, so the file that a killed one leaves never sends a token to a port that
// another program has since taken.
std::optional<Address> find_service(const fs::path& lab_file) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(beside(lab_file, ".address").c_str(), "re"),
                                                             std::fclose);
  if (!file || flock(fileno(file.get()), LOCK_SH | LOCK_NB) == 0) return std::nullopt;
  const Json address = Json::parse(file.get());
  return Address{address.at("url"), address.at("token")};
}

PublishedAddress::PublishedAddress(const fs::path& lab_file, const Address& address)
    : file_(beside(lab_file, ".address")) {
  write_file(file_, Json{{"url", address.url}, {"token", address.token}}.dump() + "\n", Readers::kOwner);
  descriptor_ = open(file_.c_str(), O_RDONLY | O_CLOEXEC);
  flock(descriptor_, LOCK_EX);
}

PublishedAddress::~PublishedAddress() {
  unlink(file_.c_str());
  close(descriptor_);
}

}  // namespace leadline
