<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="3" skipped="0" tests="6" time="0.145" timestamp="2027-01-04T14:37:02.640707+00:00"><testcase classname="tests.test_cart" name="test_steady" time="0.000" /><testcase classname="tests.test_cart" name="test_total" time="0.001" /><testcase classname="tests.test_cart" name="test_total" time="0.000"><failure message="assert (2 + 2) == 5">def test_total():
&gt;       assert 2 + 2 == 5
E       assert (2 + 2) == 5

tests/test_cart.py:5: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_wobbly" time="0.000" /><testcase classname="tests.test_cart" name="test_wobbly" time="0.000" /><testcase classname="tests.test_cart" name="test_saves" time="0.000" /><testcase classname="tests.test_cart" name="test_saves" time="0.000"><error message="failed on setup with &quot;RuntimeError: no database&quot;">@pytest.fixture
&gt;   def db(): raise RuntimeError("no database")
              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
E   RuntimeError: no database

tests/test_cart.py:10: RuntimeError</error></testcase><testcase classname="tests.test_cart.TestToken" name="test_parses[a - b]" time="0.007" /><testcase classname="tests.test_cart.TestToken" name="test_parses[a - b]" time="0.001"><failure message="AssertionError: assert 'a - b' == ''&#10;  &#10;  + a - b">self = &lt;test_cart.TestToken object at 0x7f11151d3740&gt;, text = 'a - b'

    @pytest.mark.parametrize("text", ["a - b", "x.y"])
    def test_parses(self, text):
&gt;       assert text == ""
E       AssertionError: assert 'a - b' == ''
E         
E         + a - b

tests/test_cart.py:15: AssertionError</failure></testcase><testcase classname="tests.test_cart.TestToken" name="test_parses[x.y]" time="0.000" /><testcase classname="tests.test_cart.TestToken" name="test_parses[x.y]" time="0.001"><failure message="AssertionError: assert 'x.y' == ''&#10;  &#10;  + x.y">self = &lt;test_cart.TestToken object at 0x7f11151d2990&gt;, text = 'x.y'

    @pytest.mark.parametrize("text", ["a - b", "x.y"])
    def test_parses(self, text):
&gt;       assert text == ""
E       AssertionError: assert 'x.y' == ''
E         
E         + x.y

tests/test_cart.py:15: AssertionError</failure></testcase></testsuite></testsuites>