// Everything that the page says, as [English, Vietnamese]. In English, `one|many` follows the count n.

const WORDS = {
  search: ["Search", "Tìm kiếm"],
  upload_view: ["Sort documents", "Phân cụm văn bản"],
  search_title: ["Search, and see the results by meaning", "Tìm kiếm, xem kết quả theo từng nghĩa"],
  scope_local: [
    "{n} document, in Vietnamese or English.|{n} documents, in Vietnamese or English. Accents are optional.",
    "Tìm trong {n} văn bản tiếng Việt hoặc tiếng Anh. Gõ có dấu hay không dấu đều được.",
  ],
  scope_web: ["Searches the web through SearXNG.", "Tìm trên web qua SearXNG."],
  query_hint: ["Type a word or two", "Nhập từ cần tìm"],
  searching: ["Searching…", "Đang tìm…"],
  groups: ["Groups", "Các nhóm"],
  n_results: ["{n} result|{n} results", "{n} kết quả"],
  n_best: ["The best {n} results", "{n} kết quả phù hợp nhất"],
  more: ["Get more results", "Lấy thêm kết quả"],
  n_groups: ["{n} group|{n} groups", "{n} nhóm"],
  within: ["{things} in {groups}", "{things} trong {groups}"],
  no_results: ["Nothing was found for “{query}”. Try other words.", "Không tìm thấy gì cho “{query}”. Hãy thử từ khác."],
  all_results: ["All results", "Tất cả kết quả"],
  other_results: ["Other results", "Kết quả khác"],
  close_reader: ["Close", "Đóng"],
  cut: ["The document is longer; only its beginning is shown.", "Văn bản còn dài; ở đây chỉ hiện phần đầu."],

  upload_title: ["Sort your documents into topics", "Chia văn bản của bạn theo chủ đề"],
  upload_lead: [
    "Articles, saved pages or rows of feedback, in Vietnamese or English. You get named topics, a report and a workbook.",
    "Bài báo, trang web đã lưu hay ý kiến khách hàng, bằng tiếng Việt hoặc tiếng Anh. Bạn nhận được các chủ đề có tên, một báo cáo và một bảng tính.",
  ],
  drop_here: ["Drop files or a folder here", "Thả tệp hoặc thư mục vào đây"],
  drop_kinds: [
    "A spreadsheet (Excel, CSV), a zip, web pages, PDF, Word or text files",
    "Bảng tính (Excel, CSV), tệp zip, trang web, PDF, Word hoặc tệp văn bản",
  ],
  choose_files: ["Choose files", "Chọn tệp"],
  choose_folder: ["Choose a folder", "Chọn thư mục"],
  privacy: [
    "Up to {size}. Files go only to this server, and are deleted after {n} minutes, or sooner if you ask.",
    "Tối đa {size}. Tệp chỉ được gửi tới máy chủ này và bị xóa sau {n} phút, hoặc sớm hơn nếu bạn muốn.",
  ],
  n_files: ["{n} file|{n} files", "{n} tệp"],
  n_passed_over: ["{n} of another type left out|{n} of other types left out", "bỏ qua {n} tệp loại khác"],
  kept_until: ["kept until {time}", "giữ đến {time}"],
  sheet: ["Sheet", "Trang tính"],
  columns: ["Columns that hold the text", "Các cột chứa nội dung"],
  lines: ["Each line is a document", "Mỗi dòng là một văn bản"],
  k: ["Number of topics", "Số chủ đề"],
  text_language: ["Language of the text", "Ngôn ngữ văn bản"],
  automatic: ["Automatic", "Tự động"],
  vietnamese: ["Vietnamese", "Tiếng Việt"],
  english: ["English", "Tiếng Anh"],
  run: ["Find topics", "Tìm chủ đề"],
  run_again: ["Run again", "Chạy lại"],
  close: ["Delete this upload and start over", "Xóa dữ liệu đã tải lên và làm lại"],
  ready_title: ["Ready when you are", "Đã sẵn sàng"],
  ready_lead: [
    "Check the choices, then press Find topics. You can run again without a second upload.",
    "Xem lại các lựa chọn rồi bấm Tìm chủ đề. Bạn có thể chạy lại mà không cần tải lên lần nữa.",
  ],
  n_documents: ["{n} document|{n} documents", "{n} văn bản"],
  n_topics: ["{n} topic|{n} topics", "{n} chủ đề"],
  n_unassigned: [
    "{n} is in no topic; the report says why.|{n} are in no topic; the report says why.",
    "{n} văn bản không thuộc chủ đề nào; báo cáo có nêu lý do.",
  ],
  n_unreadable: ["{n} could not be read: {problems}", "Không đọc được {n} văn bản: {problems}"],
  open_report: ["Open the report", "Mở báo cáo"],
  save_report: ["Download the report", "Tải báo cáo"],
  save_workbook: ["Download the workbook", "Tải bảng tính Excel"],
  writing: ["The files are still being written; a download waits for its file.", "Các tệp đang được ghi; tệp nào xong sẽ tải xuống ngay."],

  uploading: ["Uploading", "Đang tải lên"],
  uploaded: ["{done} of {total}", "{done} trên {total}"],
  looking: ["Opening the files", "Đang mở tệp"],
  queued: ["Waiting for another upload to finish", "Đang chờ lượt chạy khác kết thúc"],
  compiling: ["The first run on this computer takes longer.", "Lần chạy đầu tiên trên máy này sẽ lâu hơn."],
  starting: ["Starting", "Đang khởi động"],

  no_readable: ["None of these files is of a type that can be read.", "Không tệp nào thuộc loại đọc được."],
  cannot_open: ["The browser could not open these files.", "Trình duyệt không mở được các tệp này."],
  too_large: ["These files come to {size}, which is over the limit of {limit}.", "Các tệp nặng {size}, vượt giới hạn {limit}."],
  too_many: ["That is over the limit of {n} files. Put them in a zip.", "Vượt giới hạn {n} tệp. Hãy nén chúng thành một tệp zip."],
  no_columns: ["Tick at least one column.", "Hãy chọn ít nhất một cột."],
  no_answer: ["The server does not answer. Is it still running?", "Máy chủ không phản hồi. Máy chủ còn chạy không?"],
  failed: ["{message}", "Chưa thực hiện được: {message}"],
};

// The server names its stages in English.
const STAGES = {
  Reading: "Đang đọc văn bản",
  Cleaning: "Đang làm sạch",
  Counting: "Đang đếm từ",
  "Choosing the number of clusters": "Đang chọn số chủ đề",
  "Naming clusters": "Đang đặt tên chủ đề",
};
const OTHER_STAGE = "Đang tìm chủ đề";

// Messages that the server words for the command line, or that are common enough to deserve Vietnamese.
const MESSAGES = [
  [/^k=(\d+), but only (\d+) .*/, "You asked for $1 topics, but the number of documents with usable text is $2.", "Bạn chọn $1 chủ đề nhưng chỉ có $2 văn bản có nội dung dùng được."],
  [/^k=(\d+), but .* more than (\d+):.*/, "The documents are too alike for more than $2 topics.", "Các văn bản quá giống nhau nên chỉ chia được $2 chủ đề."],
  [/^no usable words remain.*/, "The documents are empty, or hold only very common words and numbers.", "Các văn bản trống, hoặc chỉ gồm chữ số và những từ quá thông dụng."],
  [/^no documents in the upload.*/, "The upload holds nothing that can be read.", "Không có văn bản nào đọc được trong dữ liệu đã tải lên."],
  [/^no document is in Vietnamese or English.*/, "No document is in Vietnamese or English. Choose English to sort them anyway.", "Không có văn bản tiếng Việt hay tiếng Anh. Chọn Tiếng Anh nếu vẫn muốn phân cụm."],
  [/^The clusters are weak.*/, "The topics are weak: these documents do not fall into clear groups.", "Các chủ đề còn yếu: những văn bản này không chia thành nhóm rõ rệt."],
  [/^(.*): the text is taken from (.*); --text-field.*/, "$1: the text is taken from $2.", "$1: nội dung được lấy từ cột $2."],
  [/^(.*): the table starts on line (\d+);.*/, "$&", "$1: bảng bắt đầu từ dòng $2; phần phía trên được bỏ qua."],
  [/^(.*): reading the sheet (.*); --sheet.*/, "$1: the text is on the sheet $2.", "$1: nội dung nằm ở trang tính $2."],
  [/^(.*): left out line (\d+) as part of the header.*/, "$&", "$1: dòng $2 thuộc phần tiêu đề nên được bỏ qua."],
  [/^(.*): left out lines? (.*) as totals or signatures.*/, "$&", "$1: đã bỏ qua dòng tổng cộng hoặc chữ ký ($2)."],
  [/^(.*) seems to have no header.*/, "$&", "$1 có vẻ không có dòng tiêu đề, nên các cột được gọi là column 1, column 2…"],
  [/^(.*): many letters were saved as "\?".*/, "$&", '$1: nhiều chữ đã bị lưu thành "?". Hãy lưu lại bản gốc ở dạng .xlsx hoặc "CSV UTF-8".'],
  [/^Set apart for being in a language .*: (\S+) of (\S+) documents.*/, "$&", "$1 trong $2 văn bản được để riêng vì viết bằng ngôn ngữ khác."],
  [/^Some of SearXNG's engines did not answer (.*)/, "$&", "Một số công cụ tìm kiếm của SearXNG không phản hồi $1"],
  [/^(.*?) (?:has|holds) .* choose (?:one )?with --.*/, "It is not clear where the text of $1 is. Upload that table by itself and choose its columns.", "Chưa rõ nội dung của $1 nằm ở đâu. Hãy tải riêng bảng đó lên rồi chọn cột."],
  [/^Passed over files of types that are not read: (.*)/, "$&", "Đã bỏ qua các tệp thuộc loại không đọc được: $1"],
  [/^(.*): encrypted;.*/, "$&", "$1 có mật khẩu. Hãy lưu một bản không có mật khẩu."],
  [/^(.*): (?:a damaged|damaged|the zip is cut off).*/, "$&", "$1 bị hỏng, hoặc không đúng định dạng như tên tệp."],
  [/^there is no such job.*/, "The upload has expired or was deleted. Drop the files again.", "Dữ liệu tải lên đã hết hạn hoặc đã bị xóa. Hãy thả lại các tệp."],
  [/.*; try again shortly$/, "The server is busy. Try again shortly.", "Máy chủ đang bận. Hãy thử lại sau ít phút."],
];

const LANGUAGES = ["en", "vi"];
const stored = () => {
  try {
    return localStorage.language;
  } catch {
    return null; // storage is blocked
  }
};
export let language = [stored(), ...navigator.languages].map((tag) => tag?.slice(0, 2)).find((code) => LANGUAGES.includes(code)) ?? "en";

export function setLanguage(code) {
  language = code;
  try {
    localStorage.language = code;
  } catch {
    // the choice then lasts until the page is closed
  }
}

export const number = (value, options) => value.toLocaleString(language, options);

export function size(bytes) {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log2(bytes || 1) / 10)));
  return `${number(bytes / 1024 ** power, { maximumFractionDigits: 1 })} ${["kB", "MB", "GB"][power - 1]}`;
}

export function say(key, values = {}) {
  const [one, many = one] = WORDS[key][LANGUAGES.indexOf(language)].split("|");
  return (values.n === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) => (name === "n" ? number(values.n) : values[name]));
}

export const sayStage = (stage) => (language === "vi" ? (STAGES[stage] ?? OTHER_STAGE) : stage);

export function sayMessage(message, isError = false) {
  const [pattern, ...wordings] = MESSAGES.find(([pattern]) => pattern.test(message)) ?? [];
  if (pattern) return message.replace(pattern, wordings[LANGUAGES.indexOf(language)]);
  return isError ? say("failed", { message }) : message;
}
