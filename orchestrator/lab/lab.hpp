#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "db/lab_file.hpp"
#include "orchestrator/api/time.hpp"
#include "orchestrator/api/operations.hpp"
#include "orchestrator/lab/tokens.hpp"

namespace leadline {

class Study;

struct LabOptions {
  std::filesystem::path file;  ///< Empty for a lab in memory.
  Clock clock = system_now;
  bool simulation = false;  ///< Refuses to open a real camera.
};

/// A lab file and the operations on it. Calls may come from any thread: those on one study take turns, and those on
/// different studies do not wait for each other. A study is loaded when first used.
class Lab : public Operations {
 public:
  using Listener = std::function<void(const Json& event)>;
  /// Listening ends when this is destroyed.
  using Subscription = std::shared_ptr<void>;

  /// Throws as db::LabFile does.
  explicit Lab(LabOptions options);
  ~Lab() override;

  Reply call(const Call& call) override;

  /// Runs `work` alone on the study, once that has caught up with the clock.
  void with_study(const std::string& name, const std::function<void(Study&)>& work);

  /// The studies in which time alone can change something: labeling studies in use or with a schedule.
  std::vector<std::string> watched();
  /// Expires leases, and opens and closes windows, in every watched study.
  void tick();
  /// The unfinished campaigns that have a schedule.
  std::vector<std::string> scheduled();
  /// Ends the captures that are waiting for a camera.
  void release_cameras();

  /// `listener` is called with a study locked, so it must be quick and must not call the lab.
  [[nodiscard]] Subscription listen(Listener listener);

  Json create_study(const Json& spec);
  Json list_studies();
  /// Derives the study's picks again from its log, while its other calls go on.
  Json replay(const std::string& name);

  db::LabFile& file() { return file_; }
  Tokens& tokens() { return tokens_; }
  Time now() const { return options_.clock(); }

 private:
  struct Slot;

  Slot& slot(const std::string& name);
  std::unique_ptr<Study> make_study(const db::StudyRow& row);
  void publish(const std::function<Json()>& make_event);

  LabOptions options_;
  db::LabFile file_;
  Tokens tokens_;

  std::mutex listeners_mutex_;
  std::list<Listener> listeners_;

  std::mutex slots_mutex_;
  std::map<std::string, std::unique_ptr<Slot>> slots_;
  std::optional<std::vector<std::string>> with_schedule_;
};

/// Throws std::invalid_argument, naming the key, unless `name` fits in a URL and a file name as it is.
void check_name(const std::string& name);

}  // namespace leadline
