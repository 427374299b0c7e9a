#pragma once

#include <QFutureWatcher>
#include <QtConcurrentRun>
#include <type_traits>

namespace leadline::ui {

/// Runs `work`, which must not throw, off the GUI thread. `then` gets its result, unless `context` is gone by then.
template <class Work, class Done>
void in_background(QObject* context, Work work, Done then) {
  auto* watcher = new QFutureWatcher<std::invoke_result_t<Work>>(context);
  QObject::connect(watcher, &QFutureWatcherBase::finished, context, [watcher, then = std::move(then)] {
    watcher->deleteLater();
    then(watcher->result());
  });
  watcher->setFuture(QtConcurrent::run(std::move(work)));
}

}  // namespace leadline::ui
