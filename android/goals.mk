# The Android goals. They use the NDK if ANDROID_NDK_HOME names one, else tests/rigs/bionic.

ANDROID_ABIS := armeabi-v7a arm64-v8a x86 x86_64
BIONIC_RIG := $(RIG_CACHE)/bionic
ANDROID_NDK_HOME ?= $(ANDROID_NDK_ROOT)
ANDROID_TOOLCHAIN := $(or $(wildcard $(ANDROID_NDK_HOME)/build/cmake/android.toolchain.cmake), \
  $(CURDIR)/cmake/BionicRig.cmake)

# $(call android_build,TARGET): builds a CMake target for each ABI, in build/android/ABI.
android_build = set -e; for abi in $(ANDROID_ABIS); do \
  [ -e build/android/$$abi/build.ninja ] || cmake -S . -B build/android/$$abi -G Ninja \
    --toolchain $(ANDROID_TOOLCHAIN) -DANDROID_ABI=$$abi -DANDROID_PLATFORM=21 -DANDROID_STL=none \
    -DCMAKE_BUILD_TYPE=MinSizeRel -DHEADROOM_CLI=OFF -DBIONIC_RIG=$(BIONIC_RIG) \
    --no-warn-unused-cli > /dev/null; \
  cmake --build build/android/$$abi --target $(1); done

.PHONY: aar apk android-tools android-tests

android-tools:
	@scripts/install-packages build test-android
	@tests/rigs/bionic/build.sh $(RIG_CACHE)

aar: android-tools
	@$(call android_build,headroom_stripped)
	@android/package.py $(BIONIC_RIG)/android.jar $(ANDROID_ABIS)

apk: aar
	@android/sample/build.sh $(BIONIC_RIG) build/dist

android-tests: apk
	@$(call android_build,all)
