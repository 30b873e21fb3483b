// Only these files are scanned for class names. Colours and type are in static/css/app.css.
export default {
  content: {
    relative: true,
    files: [
      "./views/**/*.templ",
      "./views/**/*.go",
      "!./views/**/*_templ.go",
      "!./views/**/*_test.go",
      "./static/js/*.js",
    ],
  },
};
