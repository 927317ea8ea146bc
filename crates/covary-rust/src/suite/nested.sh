#!/bin/sh
# A cargo that a test starts calls this in place of rustc. The project's woven source needs the runtime there too.
rustc=$1
shift
case :$COVARY_PACKAGES: in
    *":$CARGO_MANIFEST_DIR:"*) set -- "$@" --cap-lints allow --extern "__covary=$COVARY_RUNTIME" ;;
esac
exec "$rustc" "$@" -L "dependency=${COVARY_RUNTIME%/*}"
