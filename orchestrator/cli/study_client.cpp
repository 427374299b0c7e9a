#include "orchestrator/cli/study_client.hpp"

#include <pwd.h>
#include <unistd.h>

namespace leadline::cli {

StudyClient::StudyClient(AccessOptions access, std::string name) : study(std::move(name)), lab(std::move(access)) {
  if (study.find('/') != std::string::npos) {
    throw std::invalid_argument("\"" + study + "\" is a path; give the study's name, which `leadline status` lists.");
  }
}

std::string StudyClient::login_name() {
  const passwd* user = getpwuid(getuid());
  return user == nullptr ? "" : user->pw_name;
}

}  // namespace leadline::cli
