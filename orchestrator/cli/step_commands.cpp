// One step of the loop at a time, for scripts.
#include <fmt/core.h>

#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/service/lab_access.hpp"

namespace leadline::cli {
namespace {

Json post_step(const Invocation& invocation, const char* operation) {
  return LabAccess({invocation.lab_file}).post(study_path(invocation, operation), body_of(invocation));
}

std::string requests_text(const Json& reply) {
  std::string text = reply.value("message", "");
  for (const Json& request : reply.value("requests", Json::array())) text += request_text(request) + "\n";
  return text;
}

ExitStatus ask(const Invocation& invocation) {
  const Json reply = post_step(invocation, "ask");
  invocation.print(reply, requests_text(reply));
  return kDone;
}

ExitStatus tell(const Invocation& invocation) {
  const Json reply = post_step(invocation, "tell");
  invocation.print(reply,
                   fmt::format("Stored as sample {}.{}{}", reply["sample"].dump(),
                               reply["suspect"] ? " It is suspect; `leadline undo --retake` asks for it again." : "",
                               reply["state"] == "finished" ? " The study is finished." : ""));
  return kDone;
}

ExitStatus undo(const Invocation& invocation) {
  const Json reply = post_step(invocation, "undo");
  invocation.print(reply, fmt::format("Took back sample {}.\n{}", reply["withdrawn"][0].dump(), requests_text(reply)));
  return kDone;
}

ExitStatus withdraw(const Invocation& invocation) {
  const Json reply = post_step(invocation, "withdraw");
  invocation.print(reply,
                   fmt::format("Withdrew {} samples; {} remain.", reply["withdrawn"].size(), reply["samples"].dump()));
  return kDone;
}

ExitStatus change_state(const Invocation& invocation, const char* operation) {
  const Json status = post_step(invocation, operation);
  invocation.print(status, status_text(status));
  return status.value("verdict", "pass") == "pass" ? kDone : kNotMet;
}

}  // namespace

std::vector<Command> step_commands() {
  const Option key{"--key", Value::kText, "Any text of your choosing, which makes a retry safe"};
  const Option robot{"--robot", Value::kFlag, "Act as a robot, not a person"};
  const Option reason{"--reason", Value::kText, "Why, for the log"};
  return {{.name = "ask",
           .summary = "Get the next distance or item",
           .options = {kStudyName, {"--count", Value::kWhole, "How many requests (default: 1)"}, kBy, robot, key},
           .run = ask},
          {.name = "tell",
           .summary = "Store a measurement or a label",
           .options = {kStudyName,
                       {"--request", Value::kWhole, "The request that this answers, if any"},
                       {"--true-mm", Value::kNumber, "The distance that you measured"},
                       {"--reading-mm", Value::kNumber, "What the camera read"},
                       {"--readings-mm", Value::kNumbers, "Several readings of the one placement"},
                       {"--label", Value::kText, "The item's class"},
                       {"--item", Value::kText, "The item, for a label that was not asked for"},
                       {"--outcome", Value::kText, "In place of an answer: skipped, unreachable, fault or unknown"},
                       kBy,
                       robot,
                       key},
           .run = tell,
           .example = "leadline tell cam-07 --request 4 --true-mm 1497 --reading-mm 1509.2"},
          {.name = "undo",
           .summary = "Take a sample back; the log keeps it",
           .options = {kStudyName,
                       {"--sample", Value::kWhole, "Which (default: your last)"},
                       {"--retake", Value::kFlag, "Ask for the same distance or item again"},
                       kBy,
                       key},
           .run = undo},
          {.name = "withdraw",
           .summary = "Take back the samples of a person, a robot or a time span",
           .options = {kStudyName,
                       {"--samples", Value::kNumbers, "Only these"},
                       {"--labeler", Value::kText, "Only this person's or robot's"},
                       {"--from", Value::kText, "Only those told at or after this time"},
                       {"--until", Value::kText, "Only those told before this time"},
                       reason,
                       kBy},
           .run = withdraw,
           .example = "leadline withdraw mugs --labeler robot --from 2027-01-31T22:00Z --reason 'loose gripper'"},
          {.name = "pause",
           .summary = "Stop lending requests; answers are still kept",
           .options = {kStudyName, reason, kBy},
           .run = [](const Invocation& invocation) { return change_state(invocation, "pause"); }},
          {.name = "resume",
           .summary = "Go on with a paused study, or free a robot that waits for a person",
           .options = {kStudyName, kBy},
           .run = [](const Invocation& invocation) { return change_state(invocation, "resume"); }},
          {.name = "finish",
           .summary = "End a study, and give a calibration its verdict",
           .options = {kStudyName, reason, kBy},
           .run = [](const Invocation& invocation) { return change_state(invocation, "finish"); }}};
}

}  // namespace leadline::cli
