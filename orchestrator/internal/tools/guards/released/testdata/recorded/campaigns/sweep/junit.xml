<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="sweep">
  <testsuite name="sweep: faults=none" tests="5" failures="0" errors="0" skipped="0">
    <testcase name="gse, seed 1" classname="sweep: faults=none"></testcase>
    <testcase name="gse, seed 2" classname="sweep: faults=none"></testcase>
    <testcase name="roce, seed 1" classname="sweep: faults=none"></testcase>
    <testcase name="roce, seed 2" classname="sweep: faults=none"></testcase>
    <testcase name="gse.flows_failed == 0" classname="sweep: faults=none"></testcase>
  </testsuite>
  <testsuite name="sweep: faults=lossy" tests="5" failures="0" errors="0" skipped="0">
    <testcase name="gse, seed 1" classname="sweep: faults=lossy"></testcase>
    <testcase name="gse, seed 2" classname="sweep: faults=lossy"></testcase>
    <testcase name="roce, seed 1" classname="sweep: faults=lossy"></testcase>
    <testcase name="roce, seed 2" classname="sweep: faults=lossy"></testcase>
    <testcase name="gse.flows_failed == 0" classname="sweep: faults=lossy"></testcase>
  </testsuite>
</testsuites>
