"""Show a verb's result in a terminal, as text or as JSON. A new kind of result gets a table."""

from argparse import Namespace
from collections.abc import Callable
from types import NoneType
from typing import Any

from goeswith import (
    Change,
    Gaps,
    GoeswithError,
    Guess,
    Household,
    Lift,
    LinkChange,
    Look,
    Lookbook,
    LookCheck,
    Match,
    Matches,
    Opinion,
    Packing,
    Page,
    Publication,
    Rating,
    Reason,
    Report,
    Review,
    ShopError,
    Steer,
    Stylist,
    Sync,
    Trip,
    TryOn,
    Update,
)
from goeswith.cli.output import money, print_json, print_records, print_table, say
from goeswith.stylist.declarations import Picture, parameters_of, result_of
from goeswith.stylist.overview import census
from goeswith.stylist.terms import SLOTS, Scores
from goeswith.stylist.view import View
from goeswith.system.files import write_file
from goeswith.system.terminal import plain

COLUMNS = ("id", "slot", "group", "title", "price", "url")


class Printer:
    def __init__(self, stylist: Stylist, arguments: Namespace) -> None:
        self.stylist, self.arguments = stylist, arguments

    @property
    def view(self) -> View:
        """The store as it is now, after whatever the command has changed."""
        return View(self.stylist, COLUMNS)

    def show(self, result: Any) -> None:
        kind = result_of(getattr(Stylist, self.arguments.verb))
        if kind is Picture or kind == bytes | None:
            self._write(result)
        for guess in _guesses(result):
            sure = "" if guess.confidence is None else f", {guess.confidence:.0%} sure"
            say(
                f"Taken for: {guess.caption or guess.slot} ({guess.slot}, {guess.slot_from}{sure})."
            )
        if self.arguments.json:
            print_json(self._as_json(result))
        elif text := TEXT.get(self.arguments.verb) or TEXT.get(kind):
            text(self, result)
        elif kind not in MESSAGES:
            self.records(result)
        if message := MESSAGES.get(self.arguments.verb) or MESSAGES.get(kind):
            say(message(self, result))
        if isinstance(result, Publication) and result.refused:
            for product, cause in result.refused.items():
                say(f"{product}: {cause}")
            raise ShopError(
                f"The shop refused {len(result.refused)} products: run this again for them."
            )

    def label(self, item: str) -> str:
        return plain(self.view.card(item)["label"]) if self.view.has(item) else plain(item)

    def _as_json(self, result: Any) -> Any:
        view = self.view
        if result is None:
            return self.named()
        if "out" in self.arguments:
            about = getattr(result, "info", None)
            drawn = about and {
                "caption": about.get("caption"),
                "guesses": view.present(about["guesses"]),
            }
            return {"file": str(self.arguments.out)} | (drawn or {})
        if self.arguments.verb in ("search", "add_photos"):
            return view.cards(result)
        shown = view.present(result)
        if isinstance(result, Matches):
            return [match | {"guesses": view.present(result.guesses)} for match in shown]
        if isinstance(result, Change):  # with the first item as it is now, if it is still there
            return next((self.stylist.item(i) for i in result.ids[:1] if view.has(i)), {}) | shown
        if isinstance(result, Sync):
            return shown | {"items": len(view.index.items)}
        return [shown] if type(result) is Look else shown

    def named(self) -> dict[str, Any]:
        """What the command was given by position."""
        parameters = parameters_of(getattr(Stylist, self.arguments.verb))
        return {own.name: getattr(self.arguments, own.name) for own in parameters if own.positional}

    def _write(self, picture: Any) -> None:
        if not picture:
            raise GoeswithError(
                f"{self.arguments.item} has no photo: give it one with `goeswith edit`."
            )
        if isinstance(picture, bytes):
            write_file(self.arguments.out, picture)
            say(f"Wrote {self.arguments.out}.")
        else:
            from goeswith.cli.pictures import save

            save(picture, self.arguments.out)

    def records(self, result: Any) -> None:
        """A table of any records, lines or fields."""
        shown = self.view.present(result)
        if isinstance(shown, dict):
            print_table(["field", "value"], [[k, v] for k, v in shown.items() if v is not None])
        elif not isinstance(shown, list):
            print(plain(str(shown)))
        elif not shown:
            print(f"There are no {self.arguments.verb.replace('_', ' ')}.")
        elif isinstance(shown[0], dict):
            print_records([{name: _cell(own) for name, own in record.items()} for record in shown])
        else:
            print("\n".join(plain(_cell(line)) for line in shown))

    def items(self, ids: list[str]) -> None:
        cards = self.view.cards(ids)
        rows = [[card["slot"], card["id"], money(card["price"]), card["label"]] for card in cards]
        print_table(["slot", "id", "price", "title"], rows) if ids else say("Nothing matches.")

    def matches(self, matches: list[Match]) -> None:
        if not matches:
            say("Nothing that can be recommended goes with this: loosen the filters.")
            return
        ordered = sorted(matches, key=lambda found: SLOTS.index(found.slot))
        rows = [
            [m.slot, m.id, f"{m.score:.2f}", money(card["price"]), card["label"]]
            for m, card in zip(ordered, self.view.cards([m.id for m in ordered]), strict=True)
        ]
        print_table(
            ["slot", "id", "score", "price", "title"], rows, [_why(m.reasons) for m in ordered]
        )

    def looks(self, looks: list[Look]) -> None:
        for number, look in enumerate(looks, 1):
            price = "" if look.price is None else f", {money(look.price)} in all"
            print(f"Look {number}: score {look.score:.2f}{price}. {_why(look.reasons)}")
            self.items(look.ids)
            print()
        if not looks:
            say("No whole look fits.")

    def page(self, page: Page) -> None:
        if not page.pieces:
            until = " until a look is approved" * self.view.index.decisions.approval_required
            print(f"The page of {self.label(page.item)} shows nothing{until}.")
            return
        what = {"substitutes": "substitutes, as it is sold out"}.get(page.kind, "these")
        print(f"The page of {self.label(page.item)} shows {what}:")
        self.items(page.pieces)

    def pages(self, pages: dict[str, Page]) -> None:
        rows = [[item, page.kind, ", ".join(page.pieces)] for item, page in pages.items()]
        print_table(["page", "kind", "shows"], rows)

    def review(self, queue: Review) -> None:
        rows = [[page.item, ", ".join(page.pieces), self.label(page.item)] for page in queue.pages]
        notes = [plain(f"{'. '.join(page.why)}.") for page in queue.pages]
        print_table(["page", "shows", "title"], rows, notes)
        say(f"{queue.waiting:,} pages wait, and {queue.approved:,} are approved.")

    def lookbooks(self, books: list[Lookbook]) -> None:
        self.records([book.to_dict() | {"looks": len(book.looks)} for book in books])

    def check(self, check: LookCheck) -> None:
        self.items(check.ids)
        for fault in check.faults:
            instead = (
                f" Wear {self._with_id(fault.replacement)} instead." if fault.replacement else ""
            )
            print(f"{plain(fault.text)}.{instead}")
        if check.rating:
            self.rating(check.rating)

    def rating(self, rating: Rating) -> None:
        print(f"Rated {rating.percentile:.0f} of 100, among this catalogue's outfits.")
        print(_why(rating.reasons))
        print(f"Weakest piece: {self._with_id(rating.weakest)}.")
        if rating.swap:
            better = self._with_id(rating.swap.id)
            print(f"Swap it for {better} to reach {rating.percentile_after_swap:.0f}.")

    def scores(self, scores: Scores) -> None:
        rows = [
            [" + ".join(query), candidate, f"{score:.4f}"]
            for query, row in zip(self.arguments.queries, scores.tolist(), strict=True)
            for candidate, score in zip(self.arguments.candidates, row, strict=True)
        ]
        print_table(["query", "candidate", "score"], rows)

    def trips(self, trips: list[Trip]) -> None:
        for trip in trips:
            print(f"{plain(trip.name)}: {len(trip.days)} days.")
            rows = [["yes" * (i in trip.packed), i, self.label(i)] for i in trip.ids]
            print_table(["packed", "id", "title"], rows)
        if not trips:
            print("There are no trips.")

    def household(self, household: Household) -> None:
        notes = dict.fromkeys(household.in_wash, "in the wash")
        notes |= dict.fromkeys(household.needs_photo, "needs a photo")
        people = household.people.items()
        rows = [[name, i, self.label(i), notes.get(i)] for name, ids in people for i in ids]
        print_table(["person", "id", "title", "note"], rows)

    def try_on(self, tried: TryOn) -> None:
        print(f"It would be in {tried.looks} good looks, of which {tried.new_looks} are new.")
        print("You have something like it:" if tried.owned else "You have nothing like it.")
        if tried.owned:
            self.items(tried.owned)

    def packing(self, packing: Packing) -> None:
        print(f"Pack {len(packing.ids)} pieces:")
        self.items(packing.ids)
        print()
        rows = [
            [
                number,
                None if day.temperature is None else f"{day.temperature:g}",
                day.occasion,
                ", ".join(map(self.label, day.look.ids)) if day.look else "nothing suits",
            ]
            for number, day in enumerate(packing.days, 1)
        ]
        print_table(["day", "°C", "occasion", "look"], rows)

    def gaps(self, found: Gaps) -> None:
        print(f"There are {'about ' * found.estimated}{found.looks:,} good looks.\n")
        rows = [[gap.caption, gap.slot, gap.wearer, f"{gap.looks:,}"] for gap in found.pieces]
        notes = [f"With {', '.join(map(self.label, gap.partners))}." for gap in found.pieces]
        print_table(["buy", "slot", "for", "looks added"], rows, notes)
        print(f"\n{found.unmatched_count:,} items have no good partner.")
        if rows := [[own.id, self.label(own.id), own.slot, own.caption] for own in found.unmatched]:
            print_table(["id", "title", "lacks", "would suit it"], rows)

    def opinions(self, opinions: list[Opinion]) -> None:
        self.records(
            [
                {
                    "verdict": "saved" if own.saved else "rejected",
                    "ids": own.ids,
                    "time": own.time,
                    "stand-ins": [f"{b or 'none'} for {a}" for a, b in own.stand_ins.items()],
                }
                for own in opinions
            ]
        )

    def publication(self, done: Publication) -> None:
        if done.changes and (done.dry_run or self.arguments.verbose):
            print_table(["product", "change"], [[c.product, _difference(c)] for c in done.changes])

    def report(self, found: Report) -> None:
        shown, held_out = found.visitors["shown"], found.visitors["held_out"]
        print(f"In {found.days} days: {shown:,} visitors shown the widget, {held_out:,} held out.")
        print(
            f"{found.impressions:,} impressions, {found.clicks:,} clicks and "
            f"{found.add_to_carts:,} add-to-carts. "
            f"{found.coverage:.0%} of sellable items were seen."
        )
        if found.click_rate is not None:
            print(
                f"Where it was seen, {found.click_rate:.1%} clicked a piece, and "
                f"{found.add_to_cart_rate:.1%} added one to the cart."
            )
        if shown or held_out:
            print()
            header = ["measure", "shown", "held out", "lift", "95% interval", "verdict"]
            print_table(header, list(map(_lift_row, found.lifts)))
        if found.weakest_pages:
            print()
            rows = [[page.id, page.views, page.engaged, page.title] for page in found.weakest_pages]
            print_table(["weakest pages", "views", "engaged", "title"], rows)
        for note in found.notes:
            print(f"\n{note}")
        if not found.holdout:
            print("\n`serve --holdout 0.1` sets a holdout.")
        if found.notes and not self.arguments.orders:
            print("\n`report --orders FILE` reads orders.")

    def _with_id(self, item: str) -> str:
        return f"{plain(item)} ({self.label(item)})" if self.view.has(item) else plain(item)


def _done(printer: Printer, _: object) -> str:
    named = " ".join(_cell(own, " ") for own in printer.named().values())
    return f"Done: {printer.arguments.verb.replace('_', '-')} {named}."


def _changed(printer: Printer, change: Change) -> str:
    if not change.ids:
        return f"{printer.arguments.item} has no such edit."
    fields = ", ".join(change.fields)
    done = {"add": "Added", "remove": "Removed", "reset": f"Reset {fields} of"}
    return f"{done.get(printer.arguments.verb, f'Changed {fields} of')} {', '.join(change.ids)}."


def _synced(printer: Printer, done: Sync) -> str:
    orders = f" and {done.orders:,} of the shop's orders"
    return (
        f"Added {len(done.added)}, dropped {len(done.dropped)}, new photos {len(done.new_photos)}; "
        f"now {len(printer.view.index.items):,} items{orders * bool(done.orders)}, in "
        f"{printer.arguments.store}.{' The model was trained again.' * done.retrained}"
    )


def _restored(printer: Printer, done: Update) -> str:
    return (
        f"Took back the last train, update, retrain or sync of {printer.arguments.store}: "
        f"{len(done.added)} items came back and {len(done.dropped)} went, and it now knows "
        f"{census(printer.stylist)[1]:,} outfits and orders. Edits stay as they are. "
        "Another restore takes this back."
    )


def _published(printer: Printer, done: Publication) -> str:
    verb = "Would change" if done.dry_run else "Restored" if printer.arguments.undo else "Changed"
    return f"{verb} the links of {len(done.changes):,} products; {done.unchanged:,} need no change."


def _exported(_: Printer, summary: dict[str, Any]) -> str:
    written = f"{summary['links']:,} links for {summary['pages']:,} items"
    if "changed" in summary:
        written = f"the {summary['changed']:,} products whose links change"
    return (
        f"Wrote {written} to {', '.join(summary['files'])}; "
        f"{summary['pages_without_partners']:,} items have none. "
        f"Coverage: {summary['coverage']:.0%} of sellable items appear, "
        f"and the most shown is on {summary['most_shown_share']:.1%} of pages."
    )


Show = Callable[[Printer, Any], Any]
# By a verb's name, or else by its result's type: what goes to stdout without --json.
TEXT: dict[object, Show] = {
    Matches: Printer.matches,
    list[Look]: Printer.looks,
    Look: lambda printer, look: printer.looks([look]),
    Page: Printer.page,
    dict[str, Page]: Printer.pages,
    Review: Printer.review,
    list[Lookbook]: Printer.lookbooks,
    Lookbook: lambda printer, book: printer.lookbooks([book]),
    "require_approval": lambda _, on: print(
        f"Pages show {'only approved' if on else 'all'} looks."
    ),
    LookCheck: Printer.check,
    Rating: Printer.rating,
    Packing: Printer.packing,
    Trip: lambda printer, trip: printer.trips([trip]),
    list[Trip]: Printer.trips,
    Household: Printer.household,
    TryOn: Printer.try_on,
    Gaps: Printer.gaps,
    list[Opinion]: Printer.opinions,
    Publication: Printer.publication,
    Report: Printer.report,
    Picture: lambda _, image: image.info.get("caption") and print(plain(image.info["caption"])),
    "scores": Printer.scores,
    **dict.fromkeys(["search", "add_photos"], Printer.items),
    **dict.fromkeys(["export", "thumbnail", "cutout"], lambda *_: None),
}
# And what is said on stderr, with --json too.
MESSAGES: dict[object, Show] = {
    NoneType: _done,
    Steer: lambda *given: f"{_done(*given)} `goeswith unsteer` takes it back.",
    Change: _changed,
    Sync: _synced,
    Update: _restored,
    Publication: _published,
    "export": _exported,
}


def _guesses(result: Any) -> list[Guess]:
    return getattr(result, "guesses", None) or getattr(result, "info", {}).get("guesses", [])


def _cell(value: Any, separator: str = ", ") -> Any:
    if isinstance(value, list):
        return separator.join(value)
    return f"{value:.4g}" if isinstance(value, float) else value


def _why(reasons: list[Reason]) -> str:
    return " ".join(plain(f"{reason}.") for reason in reasons)


def _difference(change: LinkChange) -> str:
    gone = [f"-{name}" for name in change.before if name not in change.after]
    return " ".join(gone + [f"+{name}" for name in change.after if name not in change.before])


def _lift_row(lift: Lift) -> list[str | None]:
    form = "{:.2%}" if lift.measure.endswith("rate") else "{:,.2f}"
    means = [None if mean is None else form.format(mean) for mean in (lift.shown, lift.held_out)]
    known = lift.lift is not None
    figures = [f"{lift.lift:+.1%}", f"{lift.low:+.1%} to {lift.high:+.1%}"] if known else ["", ""]
    return [lift.measure.replace("_", " "), *means, *figures, lift.verdict]
