<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="1" skipped="1" tests="8" time="0.066" timestamp="2027-01-04T13:48:25.548917+00:00" hostname="runner"><testcase classname="" name="tests.test_moon" time="0.000"><error message="collection failure">ImportError while importing test module '/src/harbour/tests/test_moon.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.15/importlib/__init__.py:88: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_moon.py:1: in &lt;module&gt;
    import no_such_module
E   ModuleNotFoundError: No module named 'no_such_module'</error></testcase><testcase classname="tests.test_tide" name="test_reads_metres" time="0.000" /><testcase classname="tests.test_tide" name="test_gauge_settles" time="0.001" /><testcase classname="tests.test_tide" name="test_gauge_settles" time="0.000" /><testcase classname="tests.test_tide" name="test_never_dry" time="0.001" /><testcase classname="tests.test_tide" name="test_never_dry" time="0.000" /><testcase classname="tests.test_tide" name="test_never_dry" time="0.000"><failure message="AssertionError: the dock is dry&#10;assert 2 == 3">def test_never_dry() -&gt; None:
&gt;       assert 2 == 3, "the dock is dry"
E       AssertionError: the dock is dry
E       assert 2 == 3

tests/test_tide.py:22: AssertionError</failure></testcase><testcase classname="tests.test_tide" name="test_spring_tide" time="0.000"><skipped type="pytest.skip" message="no moon">/src/harbour/tests/test_tide.py:25: no moon</skipped></testcase><testcase classname="tests.test_tide" name="test_floats[&lt;test_tide.Buoy object at 0x7f361a19e660&gt;]" time="0.000" /><testcase classname="tests.test_tide" name="test_floats[&lt;test_tide.Buoy object at 0x7f361a1bca50&gt;]" time="0.000" /><testcase classname="tests.test_tide" name="test_loads[/tmp/tmp44_ghjhm/table.csv]" time="0.000" /></testsuite></testsuites>