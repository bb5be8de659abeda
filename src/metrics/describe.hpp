#pragma once

#include <string>
#include <vector>

#include "metrics/request.hpp"

namespace kprof::metrics {

/// The unit and meaning of a full name that the chip has, or of one of kprof's own values.
MetricInfo describe_value(const Catalogue& catalogue, const std::string& name);

/// One for each of the request's definitions.
std::vector<Formula> formulas_of(const Request& request, const Catalogue& catalogue);

}  // namespace kprof::metrics
