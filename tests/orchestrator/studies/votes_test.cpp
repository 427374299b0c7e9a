#include "orchestrator/studies/labeling/votes.hpp"

#include <catch2/catch.hpp>

namespace leadline {
namespace {

/// One item's votes, with no study around them.
struct Poll {
  /// Returns whether the label changed.
  bool take(const Entry& entry) {
    history.apply(entry);
    return votes.follow(entry, 0, 1);
  }
  bool tell(const char* who, const char* label, bool token = false) {
    return take(
        {event::Told{.sample = history.next_sample(), .answer = event::Label{label, "g"}}, {who, false, token}});
  }

  api::LabelingSpec spec{.labels = {{"a", "b", "c"}}};
  History history;
  Votes votes{spec, history};
};

}  // namespace

TEST_CASE("The majority of each labeler's latest label wins, and a tie waits for someone new") {
  Poll poll;
  CHECK(poll.tell("one", "a"));
  CHECK(poll.tell("two", "b"));
  CHECK_FALSE(poll.tell("three", "c"));
  CHECK((!poll.votes.label(0) && poll.votes.totals().tied == 1 && poll.votes.totals().labelled == 0));
  CHECK(poll.votes.waiting_for({"two"}, 5).empty());
  CHECK(poll.votes.waiting_for({"four"}, 5).size() == 1);
  CHECK(poll.tell("one", "c"));
  CHECK((poll.votes.label(0) == 2 && poll.votes.totals().votes == 3 && poll.votes.totals().tied == 0));
  CHECK(poll.votes.agreement().at("three").agreed == 1);
  CHECK(poll.take({event::Withdrawn{4}}));
  CHECK_FALSE(poll.votes.label(0));
}

TEST_CASE("A volunteered label stands only where there is no vote") {
  Poll poll;
  poll.tell("script", "a", true);
  poll.tell("other-script", "b", true);
  CHECK((poll.votes.label(0) == 0 && poll.votes.totals().votes == 0));
  poll.tell("one", "c");
  CHECK(poll.votes.label(0) == 2);
}

}  // namespace leadline
