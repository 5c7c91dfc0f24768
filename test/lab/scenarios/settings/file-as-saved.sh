#!/bin/bash
# Settings files as editors save them and people type them.
# shellcheck source=test/lab/lib.sh
. "$(dirname "$0")/../../lib.sh"

try() {
    user_file "$1"
    launch -np 2 --mca pml ob1 "${APP[@]}"
}
try 'btl = self,tcp\r\nosc = sm\r\n'
expect error stray-characters 'carriage return' 'mca-params.conf, line 1'
expect_fix_works
try '# mine\nbtl = "self,tcp"\n'
expect error stray-characters quotes 'line 2'
expect_fix_works
try 'btl = self,tcp # no shared memory\n'
expect error stray-characters comment
try '\xef\xbb\xbfbtl = self,tcp\n'
expect warning unreadable-line 'byte-order mark' 'loses no setting'
try 'export OMPI_MCA_btl=self,tcp\n'
expect warning unreadable-line 'shell syntax' '--mca btl self,tcp'
try '\xe2\x80\x93mca btl self,tcp\n'
expect warning unreadable-line typographic
try '\n  btl = self,tcp \t \n\n'
expect_healthy
