#!/bin/bash
# build.sh TOOLS DIST: builds DIST/headroom-sample.apk from DIST/headroom.aar, with Debian's tools.
# TOOLS holds android.jar and dx. The key is made once, in DIST, and is for testing only.
set -euo pipefail
[[ $# -eq 2 ]] || { echo "usage: $0 TOOLS DIST" >&2; exit 2; }
here=$(dirname "$(realpath "$0")")
tools=$(realpath "$1") dist=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

python3 -m zipfile -e "$dist/headroom.aar" aar
mkdir classes
javac -source 8 -target 8 -Xlint:all -Werror -bootclasspath "$tools/android.jar" \
  -cp aar/classes.jar -d classes "$here"/java/dev/headroom/sample/*.java
java -cp "$tools/com.android.dx.jar" com.android.dx.command.Main --dex --min-sdk-version=21 \
  --output=classes.dex classes aar/classes.jar

aapt2 link -I /usr/share/android-framework-res/framework-res.apk \
  --manifest "$here/AndroidManifest.xml" -o unaligned.apk
mv aar/jni lib
aapt add unaligned.apk classes.dex lib/*/*.so > /dev/null
zipalign 4 unaligned.apk aligned.apk

key=$dist/sample-debug.keystore
[[ -e $key ]] || keytool -genkeypair -keystore "$key" -storepass android -alias sample -keyalg RSA \
  -validity 10000 -dname 'CN=Headroom sample' 2> /dev/null
apksigner sign --ks "$key" --ks-pass pass:android --v4-signing-enabled false \
  --out "$dist/headroom-sample.apk" aligned.apk
echo "Wrote $2/headroom-sample.apk"
