# Draws one canvas. The caller sets `marks` and `picture` (file names), `width` and `height`.
#
# Everything that a user wrote arrives as a string column of `marks`, so it is never parsed as a
# command, and `noenhanced` keeps _ ^ @ & { } literal. canvas.c describes the columns.

# Two device pixels for each unit keep text sharp on dense screens.
set terminal pngcairo noenhanced size 2 * width, 2 * height font "Arial,13" fontscale 1.5 \
    background "#ffffff"
set output picture
set encoding utf8
set datafile separator tab

set margins 0, 0, 0, 0
set xrange [0:width]
set yrange [height:0]
unset border
unset tics
unset key

plot \
    marks index "grid"   using 1:2:3 with lines linewidth 1.5 linecolor rgb variable, \
    marks index "boxes"  using 1:2:1:3:2:4:5 with boxxyerror \
        fillstyle solid noborder linecolor rgb variable, \
    marks index "dots"   using 1:2:3:4:5 with points \
        pointsize variable pointtype variable linecolor rgb variable, \
    marks index "dashes" using 1:2:3 with lines linewidth 2.5 dashtype (14, 10) \
        linecolor rgb variable, \
    marks index "lines"  using 1:2:3 with lines linewidth 3.5 linecolor rgb variable, \
    marks index "left"   using 1:2:3:4 with labels left textcolor rgb variable, \
    marks index "centre" using 1:2:3:4 with labels center textcolor rgb variable, \
    marks index "right"  using 1:2:3:4 with labels right textcolor rgb variable, \
    marks index "strong" using 1:2:3:4 with labels left font "Arial Bold,13" \
        textcolor rgb variable, \
    marks index "title"  using 1:2:3:4 with labels left font "Arial Bold,16" \
        textcolor rgb variable

unset output
