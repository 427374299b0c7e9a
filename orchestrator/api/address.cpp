#include "orchestrator/api/address.hpp"

#include <array>
#include <cstdlib>
#include <stdexcept>

#include <boost/url/parse.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <unistd.h>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/api/files.hpp"

namespace leadline {

namespace fs = std::filesystem;

/// What LAB.address holds.
struct AddressFile {
  std::string url;
  std::string token;
  std::string machine;  ///< A lab file in a shared home is seen from several.
};

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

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
  const db::OpenFile file(beside(lab_file, ".address"), O_RDONLY);
  if (!file || flock(file.descriptor(), LOCK_SH | LOCK_NB) == 0 || errno != EAGAIN) return std::nullopt;
  const auto found = api::from_json<AddressFile>(Json::parse(file.read(0, file.size())), api::Reading::kReply);
  const std::string host = boost::urls::parse_uri(found.url).value().host_address();
  if ((host.starts_with("127.") || host == "::1") && !found.machine.empty() && found.machine != machine_name()) {
    throw std::runtime_error(fmt::format("{} is served on the machine {}; work there, or stop that service.",
                                         lab_file.string(), found.machine));
  }
  return Address{found.url, found.token};
}

PublishedAddress::PublishedAddress(const fs::path& lab_file, const Address& address)
    : file_(beside(lab_file, ".address")) {
  write_file(file_, json_text(api::to_json(AddressFile{address.url, address.token, machine_name()})) + "\n",
             Readers::kOwner);
  lock_ = db::OpenFile(file_, O_RDWR);  // NFS locks a file exclusively only if it is open to write.
  flock(lock_.descriptor(), LOCK_EX);
}

PublishedAddress::~PublishedAddress() {
  if (lock_.is_at(file_)) unlink(file_.c_str());
}

}  // namespace leadline
