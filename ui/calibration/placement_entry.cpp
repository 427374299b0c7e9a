#include "ui/calibration/placement_entry.hpp"

#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {

PlacementEntry::PlacementEntry(const Preferences& preferences) : preferences_(preferences) {
  reading_part_->setLayout(column({reading_caption_, reading_}, 4));
  capture_->setMinimumSize(130, 42);
  QBoxLayout* fields = row({{column({true_caption_, true_}, 4), 1}, {reading_part_, 1}, capture_});
  fields->setAlignment(capture_, Qt::AlignBottom);
  setLayout(fields);
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  setFocusProxy(true_);
  set_rig(rig_);
  on_key(this, Qt::Key_PageDown, [this] { submit(); });
  for (DistanceField* field : {true_, reading_}) connect(field, &QLineEdit::textEdited, this, [this] { on_edit(); });
}

void PlacementEntry::set_rig(Rig rig) {
  rig_ = rig;
  const QString unit = QString::fromUtf8(preferences_.unit.symbol);
  true_caption_->setText(tr("Distance by tape (%1)").arg(unit));
  reading_caption_->setText(tr("Camera's reading (%1)").arg(unit));

  reading_part_->setVisible(rig == Rig::kManual);
  capture_->setText(rig == Rig::kManual ? tr("Store") : tr("Capture"));
}

void PlacementEntry::expect(std::optional<double> asked_mm) {
  asked_mm_ = asked_mm;
  capture_->setEnabled(asked_mm.has_value());
}

void PlacementEntry::offer_mark(double mark_mm) {
  true_->setText(QString("%1 mm").arg(mark_mm, 0, 'g', 9));
  true_->selectAll();
}

void PlacementEntry::lock(bool locked) {
  true_->setReadOnly(locked);
  reading_->setReadOnly(locked);
}

void PlacementEntry::clear() {
  true_->clear();
  reading_->clear();
  true_->setFocus();
}

void PlacementEntry::submit() {
  if (!asked_mm_) return;
  if (true_->text().trimmed().isEmpty()) {
    true_->setFocus();
    if (rig_ == Rig::kStandIn) return on_submit({});
    return on_problem(tr("First measure from the camera to the board with a tape, and type that distance."));
  }
  if (rig_ == Rig::kManual && reading_->text().trimmed().isEmpty()) return reading_->setFocus();
  read(true_, *asked_mm_, tr("%1 is far from the %2 asked for."), [this](double true_mm) {
    if (rig_ != Rig::kManual) return on_submit({true_mm});
    read(reading_, true_mm, tr("A reading of %1 is far from the %2 that you measured."),
         [this, true_mm](double reading_mm) { on_submit({true_mm, reading_mm}); });
  });
}

void PlacementEntry::read(DistanceField* field, double near_mm, const QString& doubt,
                          const std::function<void(double)>& then) {
  const auto retype = [field] {
    field->setFocus();
    field->selectAll();
  };
  double typed_mm = 0;
  try {
    typed_mm = parse_distance(field->text().simplified().toStdString(), preferences_.unit);
  } catch (const std::invalid_argument& error) {
    retype();
    return on_problem(error.what());
  }
  if (!far_from_asked(typed_mm, near_mm)) return then(typed_mm);

  // With decimals to spare, so that "1,52" taken for millimetres shows as typed.
  const auto text = [this](double mm) {
    return qt(format_distance(mm, {preferences_.unit.symbol, preferences_.unit.mm, preferences_.unit.decimals + 2}));
  };
  const QString detail = doubt.arg(text(typed_mm), qt(format_distance(near_mm, preferences_.unit)));
  const Choice keep{tr("Keep %1").arg(text(typed_mm)), [then, typed_mm] { then(typed_mm); }};
  const Choice change{tr("Type it again"), retype};
  const std::optional<double> meant_mm = unit_slip(typed_mm, near_mm);
  if (!meant_mm) return offer(this, tr("Is %1 right?").arg(text(typed_mm)), detail, {change, keep}, 0);
  const Choice mend{tr("Use %1").arg(text(*meant_mm)), [field, then, mm = *meant_mm, mended = text(*meant_mm)] {
                      field->setText(mended);
                      then(mm);
                    }};
  offer(this, tr("Did you mean %1?").arg(text(*meant_mm)), detail, {mend, keep, change});
}

}  // namespace leadline::ui
