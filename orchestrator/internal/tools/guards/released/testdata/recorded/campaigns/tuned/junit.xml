<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tuned">
  <testsuite name="tuned" tests="1" failures="0" errors="0" skipped="0">
    <testcase name="roce, seed 1" classname="tuned"></testcase>
  </testsuite>
</testsuites>
