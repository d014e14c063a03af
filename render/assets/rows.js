// @ts-check
// Reads a table's file, as render/rows_file.go writes it. tables.js loads this when it first needs one.
"use strict";

/**
 * @typedef {{fixed: string[], gaps: number[]}} Form
 * @typedef {{html: Form, markdown: Form, csv: Form}} CellForm
 * @typedef {{forms: CellForm[], formOf: number[], valuesOf: string[][], cellOf: number[]}} FileColumn
 * @typedef {{section: string, csvHeadings: string, ids: string[], columns: FileColumn[]}} TableFile
 */

/** A cell that is written out only when it is asked for. Rows that have the same cell share one. */
class FileCell extends Cell {
  /**
   * @param {CellForm} forms
   * @param {string[]} values
   */
  constructor(forms, values) {
    super("");
    this.forms = forms;
    this.values = values;
  }

  /** @param {keyof CellForm} format */
  written(format) {
    const { fixed, gaps } = this.forms[format];
    return gaps.reduce((text, place, i) => text + this.values[place] + fixed[i + 1], fixed[0]);
  }

  html() {
    return this.written("html");
  }
}

/** @implements {Row} */
class FileRow {
  /**
   * @param {string} id
   * @param {FileCell[]} cells
   */
  constructor(id, cells) {
    this.id = id;
    this.cells = cells;
  }

  markdown() {
    return `| ${this.cells.map((cell) => cell.written("markdown")).join(" | ")} |\n`;
  }

  csv() {
    return `${this.cells.map((cell) => cell.written("csv")).join(",")}\n`;
  }
}

/**
 * A table's file calls this.
 * @param {TableFile} file
 */
function receiveRows({ section, csvHeadings, ids, columns }) {
  const distinct = columns.map(({ forms, formOf, valuesOf }) =>
    formOf.map((form, i) => new FileCell(forms[form], valuesOf[i])));
  const rows = ids.map((id, row) => new FileRow(id, columns.map(({ cellOf }, i) => distinct[i][cellOf[row]])));
  tableViews.get(section)?.receive(rows, csvHeadings);
}
