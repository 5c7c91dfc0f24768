#!/bin/bash
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

OMPI_MCA_BTL=self,tcp launch -np 2 "${APP[@]}"
expect warning unknown-variable 'means btl'
