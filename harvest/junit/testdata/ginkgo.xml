<?xml version="1.0" encoding="UTF-8"?>
  <testsuites tests="5" disabled="1" errors="0" failures="1" time="0.000774547">
      <testsuite name="Sluice Suite" package="/src/harbour/sluice" tests="5" disabled="1" skipped="0" errors="0" failures="1" time="0.000774547" timestamp="2027-01-04T13:48:54">
          <properties>
              <property name="SuiteSucceeded" value="false"></property>
              <property name="SuiteHasProgrammaticFocus" value="false"></property>
              <property name="SpecialSuiteFailureReason" value=""></property>
              <property name="SuiteLabels" value="[]"></property>
              <property name="SuiteSemVerConstraints" value="[]"></property>
              <property name="SuiteComponentSemVerConstraints" value="[]"></property>
              <property name="RandomSeed" value="1"></property>
              <property name="RandomizeAllSpecs" value="false"></property>
              <property name="LabelFilter" value=""></property>
              <property name="SemVerFilter" value=""></property>
              <property name="FocusStrings" value=""></property>
              <property name="SkipStrings" value=""></property>
              <property name="FocusFiles" value=""></property>
              <property name="SkipFiles" value=""></property>
              <property name="FailOnPending" value="false"></property>
              <property name="FailOnEmpty" value="false"></property>
              <property name="FailFast" value="false"></property>
              <property name="FlakeAttempts" value="0"></property>
              <property name="DryRun" value="false"></property>
              <property name="ParallelTotal" value="1"></property>
              <property name="OutputInterceptorMode" value=""></property>
          </properties>
          <testcase name="[It] Sluice opens" classname="Sluice Suite" status="passed" time="6.9754e-05">
              <system-err>&gt; Enter [It] opens - /src/harbour/sluice/sluice_test.go:13 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] opens - /src/harbour/sluice/sluice_test.go:13 @ 01/04/27 13:48:54.862 (0s)&#xA;</system-err>
          </testcase>
          <testcase name="[It] Sluice drains" classname="Sluice Suite" status="passed" time="0.000183021">
              <system-err>&gt; Enter [It] drains - /src/harbour/sluice/sluice_test.go:14 @ 01/04/27 13:48:54.862&#xA;[FAILED] Failure recorded during attempt 1:&#xA;the level is still high&#xA;In [It] at: /src/harbour/sluice/sluice_test.go:16 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] drains - /src/harbour/sluice/sluice_test.go:14 @ 01/04/27 13:48:54.862 (0s)&#xA;&#xA;Attempt #1 Failed.  Retrying ↺ @ 01/04/27 13:48:54.862&#xA;&#xA;&gt; Enter [It] drains - /src/harbour/sluice/sluice_test.go:14 @ 01/04/27 13:48:54.862&#xA;[FAILED] Failure recorded during attempt 2:&#xA;the level is still high&#xA;In [It] at: /src/harbour/sluice/sluice_test.go:16 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] drains - /src/harbour/sluice/sluice_test.go:14 @ 01/04/27 13:48:54.862 (0s)&#xA;&#xA;Attempt #2 Failed.  Retrying ↺ @ 01/04/27 13:48:54.862&#xA;&#xA;&gt; Enter [It] drains - /src/harbour/sluice/sluice_test.go:14 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] drains - /src/harbour/sluice/sluice_test.go:14 @ 01/04/27 13:48:54.862 (0s)&#xA;</system-err>
          </testcase>
          <testcase name="[It] Sluice seals" classname="Sluice Suite" status="failed" time="0.000129091">
              <failure message="it leaks" type="failed">[FAILED] it leaks&#xA;In [It] at: /src/harbour/sluice/sluice_test.go:19 @ 01/04/27 13:48:54.862&#xA;&#xA;There were additional failures detected after the initial failure. These are visible in the timeline&#xA;</failure>
              <system-err>&gt; Enter [It] seals - /src/harbour/sluice/sluice_test.go:19 @ 01/04/27 13:48:54.862&#xA;[FAILED] Failure recorded during attempt 1:&#xA;it leaks&#xA;In [It] at: /src/harbour/sluice/sluice_test.go:19 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] seals - /src/harbour/sluice/sluice_test.go:19 @ 01/04/27 13:48:54.862 (0s)&#xA;&#xA;Attempt #1 Failed.  Retrying ↺ @ 01/04/27 13:48:54.862&#xA;&#xA;&gt; Enter [It] seals - /src/harbour/sluice/sluice_test.go:19 @ 01/04/27 13:48:54.862&#xA;[FAILED] it leaks&#xA;In [It] at: /src/harbour/sluice/sluice_test.go:19 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] seals - /src/harbour/sluice/sluice_test.go:19 @ 01/04/27 13:48:54.862 (0s)&#xA;</system-err>
          </testcase>
          <testcase name="[It] Sluice holds" classname="Sluice Suite" status="passed" time="2.4055e-05">
              <system-err>&gt; Enter [It] holds - /src/harbour/sluice/sluice_test.go:20 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] holds - /src/harbour/sluice/sluice_test.go:20 @ 01/04/27 13:48:54.862 (0s)&#xA;&#xA;Attempt #1 Passed.  Repeating ↺ @ 01/04/27 13:48:54.862&#xA;&#xA;&gt; Enter [It] holds - /src/harbour/sluice/sluice_test.go:20 @ 01/04/27 13:48:54.862&#xA;&lt; Exit [It] holds - /src/harbour/sluice/sluice_test.go:20 @ 01/04/27 13:48:54.862 (0s)&#xA;</system-err>
          </testcase>
          <testcase name="[It] Sluice freezes" classname="Sluice Suite" status="pending" time="0">
              <skipped message="pending"></skipped>
          </testcase>
      </testsuite>
  </testsuites>