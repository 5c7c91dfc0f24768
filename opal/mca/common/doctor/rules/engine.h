// The old name, for callers that have yet to move.
#pragma once

#include "report/diagnose.h"
