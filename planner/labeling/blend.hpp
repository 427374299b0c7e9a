#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "planner/labeling/classifier.hpp"

namespace leadline::planner {

struct HeldOut {
  Beliefs beliefs;     ///< Of one member, about each example, formed without that example's label.
  float optimism = 0;  ///< Nats by which they still flatter the model, whose settings were chosen on all the labels.
};

/// A classifier whose fit also tells how well it predicts rows that it has not seen.
class BlendPart : public Classifier {
 public:
  /// The same for every part, so that member k of a blend is the blend of each part's member k.
  static constexpr std::size_t kMembers = 20;

  /// Of the last `fit`, once.
  virtual HeldOut take_held_out() = 0;
};

/// A weighted average of one or two parts, made sharper or flatter. The weight and the sharpness are those that best
/// predict the held-out labels.
std::unique_ptr<Classifier> make_blend(std::unique_ptr<BlendPart> first, std::unique_ptr<BlendPart> second = nullptr);

}  // namespace leadline::planner
