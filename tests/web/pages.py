"""Finding things on a page."""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def spot(chart, x_m, y_m):
    """Where a point of the table is on the screen, in a chart that shows it from above."""
    return chart.evaluate(
        """(svg, [x, y]) => {
            const point = new DOMPoint(100 * x, -100 * y).matrixTransform(svg.getScreenCTM());
            return [point.x, point.y];
        }""",
        [x_m, y_m],
    )


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
