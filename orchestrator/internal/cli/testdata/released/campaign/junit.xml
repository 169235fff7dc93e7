<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sweep">
  <testsuite name="sweep" tests="5" failures="0" errors="0" skipped="0">
    <testcase name="gse, seed 2" classname="sweep"></testcase>
    <testcase name="gse, seed 3" classname="sweep"></testcase>
    <testcase name="roce, seed 2" classname="sweep"></testcase>
    <testcase name="roce, seed 3" classname="sweep"></testcase>
    <testcase name="gse.drops == 0" classname="sweep"></testcase>
  </testsuite>
</testsuites>
