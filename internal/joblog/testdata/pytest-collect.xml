<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.171" timestamp="2027-01-04T14:37:05.857667+00:00"><testcase classname="" name="broken.test_import" time="0.000"><error message="collection failure">ImportError while importing test module '/home/runner/work/shop/shop/broken/test_import.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
../py/lib/python3.12/importlib/__init__.py:90: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
broken/test_import.py:1: in &lt;module&gt;
    import nowhere
E   ModuleNotFoundError: No module named 'nowhere'</error></testcase></testsuite></testsuites>