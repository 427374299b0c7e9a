#include "planner/network/losses.hpp"

#include <vector>

#include "planner/numeric/elementwise.hpp"

namespace leadline::planner {
namespace {

/// The logarithm of a product of factors from 1 to a million, at the cost of a multiplication each.
class LogProduct {
 public:
  void multiply(double factor) {
    product_ *= factor;
    if (product_ < 1e300) return;
    log_ += std::log(product_);
    product_ = 1;
  }
  [[nodiscard]] double value() const { return log_ + std::log(product_); }

 private:
  double product_ = 1;
  double log_ = 0;
};

double binary_cross_entropy(const LossBatch& batch, std::span<const int> labels) {
  // Written without a branch on the logit's sign, which would be a coin toss.
  std::ranges::transform(batch.outputs, batch.slopes.begin(), [](float logit) { return -std::abs(logit); });
  exp_in_place(batch.slopes);
  LogProduct normalisers;
  double margins = 0;
  for (std::size_t index = 0; index < batch.rows.size(); ++index) {
    const float logit = batch.outputs[index];
    const float side = 0.5F - static_cast<float>(labels[batch.rows[index]]);
    const float normaliser = 1 + batch.slopes[index];
    normalisers.multiply(normaliser);
    margins += std::abs(logit) / 2 + side * logit;
    batch.slopes[index] = std::copysign(1 / normaliser - 0.5F, logit) + side;
  }
  return margins + normalisers.value();
}

/// Writes each row's class probabilities. Returns the sum of the rows' log normalisers.
double softmax(std::span<const float> logits, std::size_t classes, std::span<float> probabilities) {
  double tops = 0;
  for (std::size_t first = 0; first < logits.size(); first += classes) {
    float top = logits[first];
    for (std::size_t k = first; k < first + classes; ++k) top = std::max(top, logits[k]);
    for (std::size_t k = first; k < first + classes; ++k) probabilities[k] = logits[k] - top;
    tops += top;
  }
  exp_in_place(probabilities);
  LogProduct normalisers;
  for (std::size_t first = 0; first < logits.size(); first += classes) {
    float total = 0;
    for (const float odds : probabilities.subspan(first, classes)) total += odds;
    for (float& odds : probabilities.subspan(first, classes)) odds /= total;
    normalisers.multiply(total);
  }
  return tops + normalisers.value();
}

}  // namespace

Loss cross_entropy(std::span<const int> labels) {
  return [=](const LossBatch& batch) {
    const std::size_t classes = batch.width();
    if (classes == 1) return binary_cross_entropy(batch, labels);
    double loss = softmax(batch.outputs, classes, batch.slopes);
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
      const std::size_t truth = index * classes + labels[batch.rows[index]];
      loss -= batch.outputs[truth];
      batch.slopes[truth] -= 1;
    }
    return loss;
  };
}

GaussianTerms gaussian_nll(double residual, double variance, double beta) {
  const double factor = beta == 0 ? 1 : std::pow(variance, beta);
  const double surprise = residual * residual / variance;
  return {factor * (std::log(variance) + surprise) / 2, -factor * residual / variance,
          factor * (1 - surprise) / (2 * variance), factor};
}

Loss heteroscedastic(std::span<const float> targets, const HeteroscedasticOptions& options) {
  return [=](const LossBatch& batch) {
    double loss = 0;
    double factors = 0;
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
      const float raw_sd = batch.outputs[2 * index + 1];
      const double sd = noise_sd(raw_sd, options.noise_floor);
      const GaussianTerms terms =
          gaussian_nll(targets[batch.rows[index]] - batch.outputs[2 * index], sd * sd, options.beta);
      const double shift = options.own_noise ? sd * batch.random.fork(batch.rows[index]).normal() : 0;
      loss += terms.value;
      factors += terms.factor;
      batch.slopes[2 * index] = static_cast<float>(terms.mean_slope - terms.factor * shift / (sd * sd));
      batch.slopes[2 * index + 1] = static_cast<float>(terms.variance_slope * 2 * sd * logistic(raw_sd));
    }
    const double scale = static_cast<double>(batch.rows.size()) / factors;
    for (float& slope : batch.slopes) slope *= static_cast<float>(scale);
    return loss * scale;
  };
}

Loss learnt_confidence(std::span<const int> labels, HintPrice& price) {
  return [labels, &price](const LossBatch& batch) {
    const std::size_t classes = batch.width() - 1;
    double loss = 0;
    double hints = 0;
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
      const auto outputs = batch.outputs.subspan(index * batch.width(), batch.width());
      const auto slopes = batch.slopes.subspan(index * batch.width(), batch.width());
      const auto label = static_cast<std::size_t>(labels[batch.rows[index]]);
      softmax(outputs.first(classes), classes, slopes.first(classes));
      const double p = std::max<double>(slopes[label], 1e-30);
      const double confidence = logistic(outputs[classes]);
      const double trust = batch.random.chance(0.5) ? confidence : 1;
      const double hinted = trust * p + (1 - trust);
      loss -= std::log(hinted);
      hints += softplus(-outputs[classes]);
      slopes[label] -= 1;
      for (float& slope : slopes.first(classes)) slope *= static_cast<float>(trust * p / hinted);
      slopes[classes] = static_cast<float>((1 - p) / hinted * trust * (1 - trust) - price.lambda * (1 - confidence));
    }
    loss += price.lambda * hints;
    price.lambda /= hints < price.budget * static_cast<double>(batch.rows.size()) ? 1.01 : 0.99;
    return loss;
  };
}

}  // namespace leadline::planner
