"""The public data sets from which the shipped figures come, as tables with the lab's column names."""

import pandas as pd


def rows_of(shared, experiment):
    folder = shared / "data" / "people"
    if experiment == "dictator":
        return pd.read_csv(folder / "moblab_games/dictator.csv")[["given"]].set_axis(["percent_given"], axis=1)
    if experiment == "ultimatum":
        rows = pd.read_csv(folder / "moblab_games/ultimatum.csv")
        return rows[["offer", "least_accepted"]].set_axis(["percent_offered", "percent_demanded"], axis=1)
    if experiment == "dilemma":
        rows = pd.read_csv(folder / "repeated_dilemma/dal_bo_frechette_2011.csv")
        chance = rows.treatment.str.startswith("D75").map({True: 0.75, False: 0.5})
        columns = {"reward": rows.treatment.str[-2:].astype(int), "chance_of_more": chance, "id": rows.id}
        return pd.DataFrame(columns | {"round": rows.period, "cooperated": (rows.choice == "c").astype(int)})
    rows = pd.read_csv(folder / "twin_experiments/answers.csv")
    opt_out, is_green = rows.item.str.upper().str.contains("OPTOUT"), rows.item.str.contains("Green")
    chose = ((rows.answer == 1) == opt_out).astype(int)  # Answer 1 keeps the default.
    return pd.DataFrame({"opt_out": opt_out, "green": chose.where(is_green), "donor": chose.where(~is_green)})
