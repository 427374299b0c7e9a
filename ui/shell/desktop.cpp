#include "ui/shell/desktop.hpp"

#include <QDeadlineTimer>
#include <QDesktopServices>
#include <QThreadPool>
#include <QUrl>
#include <array>
#include <memory>

#include <canberra.h>

namespace leadline::ui {
namespace {

/// Reaching a sound server can take seconds, so sounds start from a thread of their own.
class Speaker {
 public:
  Speaker() {
    ca_context_create(&context_);
    thread_.setMaxThreadCount(1);
  }
  ~Speaker() {
    thread_.clear();
    thread_.waitForDone();
    ca_context_destroy(context_);
  }
  Speaker(const Speaker&) = delete;
  Speaker& operator=(const Speaker&) = delete;

  void play(Sound sound) {
    static constexpr std::array kEvents{"audio-volume-change", "camera-shutter", "complete", "dialog-warning"};
    thread_.start([this, event = kEvents.at(static_cast<std::size_t>(sound))] {
      if (!next_try_.hasExpired()) return;
      const int result = ca_context_play(context_, 0, CA_PROP_EVENT_ID, event, nullptr);
      // With no sound card, ALSA prints several lines at each try.
      if (result != CA_SUCCESS) next_try_.setRemainingTime(std::chrono::minutes(1));
    });
  }

 private:
  ca_context* context_ = nullptr;
  QDeadlineTimer next_try_;
  QThreadPool thread_;
};

}  // namespace

Desktop system_desktop() {
  return {.play = [speaker = std::make_shared<Speaker>()](Sound sound) { speaker->play(sound); },
          .open = [](const QString& file) { QDesktopServices::openUrl(QUrl::fromLocalFile(file)); }};
}

}  // namespace leadline::ui
