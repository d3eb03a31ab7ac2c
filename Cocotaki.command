#!/bin/sh
# The Finder starts a script only if its name ends like this one.
exec sh "$(dirname -- "$0")/Cocotaki.sh" "$@"
