#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "db/lab_file.hpp"
#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/time.hpp"
#include "orchestrator/api/operations.hpp"
#include "orchestrator/lab/study_log.hpp"

namespace leadline {

inline constexpr std::int64_t kMaxNumber = 1'000'000'000'000;  ///< Bounds ids and counts in users' input.
inline constexpr double kConformalAlpha = 0.1;

/// What a lab lends to its studies.
struct StudyContext {
  db::LabFile& file;
  Clock clock;
  std::function<void(const std::function<Json()>&)> publish;  ///< Makes the event only if someone listens.
  bool simulation = false;
};

/// Who is acting, and the key that makes their retry safe.
struct Actor {
  Actor(const Caller& caller, const Fields& arguments);

  std::string name;
  std::string key;
  bool owner = false;
  bool robot = false;
  bool anonymous = false;  ///< The owner's token, with no `by`.
};

/// The loop that calibration and labeling share. Every change is an entry that is first committed and then applied,
/// and loading applies the same entries, so a restart arrives at the same study. Use from one thread at a time.
class Study {
 public:
  virtual ~Study() = default;
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  /// Call one of these first.
  void create();
  void load();
  /// Loads the study, and has it pick again before each recorded request. It then stores nothing, so discard it.
  Json replay();

  /// Does what time alone, or an interrupted call, has left to do. Call before each operation.
  void settle();

  Json ask(const Call& call);
  Json tell(const Call& call);
  Json undo(const Call& call);
  Json withdraw(const Call& call);
  Json renew(const Call& call);
  Json release(const Call& call);
  /// `kind` is kPaused, kResumed or kFinished.
  Json change_state(db::Kind kind, const Call& call);

  Json status(const Caller& caller);
  Json samples(const Call& call);
  Json details();
  Reply report();
  virtual Json predict(const Call& call) = 0;
  virtual Reply export_file(const std::string& format) = 0;

  const db::StudyRow& row() const { return row_; }
  const StudyLog& log() const { return log_; }

 protected:
  struct Wish {
    std::size_t count = 1;
    bool resume = false;
    bool driven = false;  ///< The service itself is about to run the robot's command.
  };

  /// Why there is no request.
  struct Shortfall {
    std::string reason;
    std::string message;
    std::optional<double> retry_after_s;
  };

  struct Offer {
    std::vector<std::int64_t> again;  ///< Open requests to hand back.
    std::vector<db::Entry> fresh;     ///< With only the pick filled in.
    Shortfall shortfall;
  };

  Study(StudyContext context, db::StudyRow row);

  /// Stamps the entries with the time and the next numbers, commits them all or none, and applies them.
  void record(std::vector<db::Entry> entries, const db::Attachments& bulk = {});
  /// Stores an answer, after `preceding` entries that it needs, unless it is a retry. Returns the reply to `tell`.
  Json store(db::Entry answer, const Actor& actor, const db::Attachments& bulk = {},
             std::vector<db::Entry> preceding = {});
  /// The request named by `arguments`, if any, after checking that it is the actor's to answer.
  const Request* own_request(const Fields& arguments, const Actor& actor) const;
  /// The sample that already answers this request or key, if any.
  const db::Entry* earlier_answer(std::int64_t request, const Actor& actor) const;
  Json acknowledge(const db::Entry& told);
  /// Ends or reopens the study as its samples now demand.
  void review();
  Json describe(const Request& request, bool guess = false);
  Json describe(const Sample& sample);

  Time now() const { return context_.clock(); }
  const StudyContext& context() const { return context_; }

 private:
  /// Records a new study's first entries, if it has any.
  virtual void begin() {}
  virtual void apply(const db::Entry& entry) = 0;
  virtual void keep_time() {}
  virtual Offer offer(const Actor& actor, const Wish& wish) = 0;
  /// Reads the measurement or label of a `tell` into `answer`, and calls `store`.
  virtual Json take_answer(const Fields& arguments, db::Entry answer, const Actor& actor) = 0;
  virtual Fields::Names answer_keys() const = 0;
  /// Reacts to the samples so far, before the study's end is considered.
  virtual void take_stock() {}
  /// Why the study has all that it needs, if it has.
  virtual std::optional<std::string> ending() = 0;
  virtual std::string verdict() { return {}; }
  virtual std::optional<Time> lease_end() const { return std::nullopt; }
  /// Whether `resume` has work to do in an active study.
  virtual bool awaits_resume() const { return false; }
  virtual bool suspect(std::int64_t /*sample*/) { return false; }

  virtual void add_to_request(const db::Entry& asked, bool guess, Json& json) = 0;
  virtual void add_to_sample(const Sample& sample, Json& json) = 0;
  virtual void add_to_status(Json& json) = 0;
  virtual void add_to_details(Json& json) = 0;
  virtual std::string render_report(const Json& details) const = 0;

  std::vector<db::Entry> pick_again(const db::Entry& asked, std::size_t count);
  void absorb(db::Entry entry);
  void announce(const db::Entry& entry) const;
  db::Entry lend(db::Entry pick, const Actor& actor) const;
  const Sample& last_sample_of(const Actor& actor) const;

  StudyContext context_;
  db::StudyRow row_;
  std::string shown_spec_;  ///< Without the matcher, which can be megabytes.
  StudyLog log_;
  bool review_due_ = false;
  bool is_replay_ = false;
};

/// The entry that takes a sample back.
db::Entry withdrawal_of(const db::Entry& told, const std::string& who, const std::string& reason);

}  // namespace leadline
