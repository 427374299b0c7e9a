#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/formats/matcher_file.hpp"

// What `leadline match` does. docs/matching.md explains the figures.
namespace leadline {

struct VectorsRead {
  static constexpr bool kInline = true;

  std::size_t rows = 0;
  std::size_t identities = 0;
  std::string identity;
  std::vector<std::string> features;
};

struct MatcherTraining {
  VectorsRead read;
  std::string method;
  std::size_t dimensions = 0;
  double median_quality = 0;
  std::size_t poor_rows = 0;
};

struct TrainedMatcher {
  MatcherFile file;
  MatcherTraining training;
};

TrainedMatcher train_on_table(const Table& table, const VectorColumns& columns, planner::MatchingMethod method,
                              std::uint64_t seed);

struct MethodComparison {
  struct TrueAccepts {
    double false_accept_rate = 0;
    double rate = 0;
  };
  struct EqualError {
    double set_aside = 0;
    double equal_error = 0;
  };
  struct Method {
    double auc = 0;
    std::vector<TrueAccepts> true_accepts;
    std::vector<EqualError> errors;
    std::optional<double> mutual_likelihood_auc;
  };

  VectorsRead read;
  std::size_t folds = 0;
  std::map<std::string, Method> methods;
};

MethodComparison evaluate_on_table(const Table& table, const VectorColumns& columns, std::uint64_t seed);

struct Matches {
  struct Candidate {
    std::string identity;
    double score = 0;
    double mutual_likelihood = 0;
  };
  struct Query {
    std::string id;
    std::string verdict;
    std::string reason;
    double quality = 0;
    std::vector<Candidate> best;
  };

  std::size_t identities = 0;
  double false_accept_rate = 0;
  double same_above = 0;
  double different_below = 0;
  std::vector<Query> queries;
};

/// The gallery's identities are in the column that `file` names.
Matches query_tables(const MatcherFile& file, const Table& gallery, const Table& queries,
                     const planner::QueryOptions& options);

/// A row for each query.
std::string matches_csv(const Matches& matches);

}  // namespace leadline
