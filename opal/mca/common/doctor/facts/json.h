// Facts to and from JSON. A field at its default is left out, and one that is absent gets its default,
// which is how reports of earlier releases keep opening.
#pragma once

#include "facts/facts.h"

#include <nlohmann/json_fwd.hpp>

namespace doctor {

using Json = nlohmann::ordered_json;

Json facts_to_json(const Facts &facts);
// Throws std::exception on a field of the wrong type.
Facts facts_from_json(const Json &json);

} // namespace doctor
