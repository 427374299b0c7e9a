#pragma once

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <filesystem>

#include "orchestrator/api/address.hpp"

namespace leadline::ui {

/// Locates the service of a lab file. While there is none it starts one, as a process that can outlive the window.
class LocalService {
  Q_DECLARE_TR_FUNCTIONS(LocalService)

 public:
  explicit LocalService(const std::filesystem::path& lab_file) : lab_file_(std::filesystem::absolute(lab_file)) {}

  /// Never waits: until the service listens, it throws what the user should be told.
  Address operator()();

 private:
  void start();
  QString log_file() const;

  std::filesystem::path lab_file_;
  QDeadlineTimer next_start_;
};

}  // namespace leadline::ui
