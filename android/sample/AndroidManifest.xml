<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="dev.headroom.sample" android:versionCode="1" android:versionName="1">
  <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="34" />

  <!-- Where a device can run either, use32bitAbi picks the ABI whose addresses run out. -->
  <application android:name=".SampleApplication" android:label="Headroom sample"
      android:largeHeap="true" android:multiArch="true" android:use32bitAbi="true"
      android:extractNativeLibs="true" android:allowBackup="false">
    <activity android:name=".MainActivity" android:exported="true">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
  </application>
</manifest>
