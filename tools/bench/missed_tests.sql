-- A shortcut to part of the flake table: it follows only the tests that the misses table names,
-- and leaves out lanes, weeks and durations. Ids rise with time in this store, so it needs no join.
SET threads = 2;
CREATE VIEW results AS FROM 'store/results/*/*/*.parquet';
CREATE TEMP TABLE missed AS SELECT DISTINCT test FROM 'store/misses/*/*/*.parquet';
SELECT sum(flaky), count(*), sum(executions), sum(list_sum(rolling)) FROM (
  SELECT count(*) AS executions, count(*) FILTER (outcome = 'flaky') AS flaky,
    max_by((outcome <> 'passed')::INT, artifact_id, 200) AS rolling
  FROM results SEMI JOIN missed USING (test)
  WHERE outcome <> 'skipped'
  GROUP BY test);
